/* Instantiating, launching and updating graphs. */
#include "api/runtime/graphs.h"

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags) {
    Graph *found = handle_find(HANDLE_GRAPH, graph);
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        return unsupported("cudaGraphInstantiateFlagDeviceLaunch");
    /* Priorities are hints, and the H100 does not report their flag either. */
    flags &= ~(unsigned long long)cudaGraphInstantiateFlagUseNodePriority;
    if (!exec || !found || flags > cudaGraphInstantiateFlagAutoFreeOnLaunch)
        return cudaErrorInvalidValue;
    Exec *created = NULL;
    Status status = exec_create(found, caller.context, flags, &created);
    return status ? error_of(status) : ANSWER(exec, handle_create(HANDLE_EXEC, caller.context, created));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags) {
    return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters) {
    if (!parameters)
        return cudaErrorInvalidValue;
    unsigned long long upload = parameters->flags & cudaGraphInstantiateFlagUpload;
    cudaError_t error = upload && !find_stream(parameters->uploadStream)
                            ? cudaErrorInvalidResourceHandle
                            : cudaGraphInstantiate(exec, graph, parameters->flags - upload);
    const Graph *found = handle_find(HANDLE_GRAPH, graph);
    Node *culprit = NULL;
    Flaw flaw = error && found ? graph_find_flaw(found, &culprit) : FLAW_NONE;
    parameters->errNode_out = node_handle(culprit);
    parameters->result_out = error && !flaw ? cudaGraphInstantiateError : (cudaGraphInstantiateResult)flaw;
    return !error && upload ? cudaGraphUpload(*exec, parameters->uploadStream) : error;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    return handle_destroy(HANDLE_EXEC, exec) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags) {
    const Exec *found = handle_find(HANDLE_EXEC, exec);
    return found ? ANSWER(flags, exec_flags(found)) : cudaErrorInvalidValue;
}

static cudaError_t send(cudaGraphExec_t exec, cudaStream_t stream, Status (*action)(Exec *, Stream *)) {
    Exec *found = handle_find(HANDLE_EXEC, exec);
    Stream *target = find_stream(stream);
    if (!found)
        return cudaErrorInvalidValue;
    return target ? error_of(action(found, target)) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
    return send(exec, stream, exec_upload);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    return send(exec, stream, exec_launch);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
    Exec *found = handle_find(HANDLE_EXEC, exec);
    const Graph *source = handle_find(HANDLE_GRAPH, graph);
    if (!info)
        return cudaErrorInvalidValue;
    UpdateReport update = found && source ? exec_update(found, source) : (UpdateReport){UPDATE_FAILED};
    *info = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)update.result,
                                            node_handle(update.node), node_handle(update.from)};
    if (update.result == UPDATE_FAILED)
        return cudaErrorInvalidValue;
    return update.result ? cudaErrorGraphExecUpdateFailure : cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned is_enabled) {
    Node *copy = recipient_node(to_exec(exec, node));
    return copy ? error_of(exec_enable_node(copy, is_enabled)) : cudaErrorInvalidValue;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned *is_enabled) {
    const Node *copy = recipient_node(to_exec(exec, node));
    return copy && (copy->task.kind <= NODE_FILL || copy->task.kind == NODE_ROUTINE)
               ? ANSWER(is_enabled, !copy->is_disabled)
               : cudaErrorInvalidValue;
}
