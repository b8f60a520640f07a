// Puts the page together from the profile, which is JSON as `--json` writes it, with what html.c adds.

const profile = JSON.parse(document.getElementById("data").textContent);
const { names } = profile;
const kernelView = element("div", { id: "kernel" });

/** @type {(place: {file?: string | null, line: number}) => string} */
const placeName = ({ file, line }) => (file ? `${file}:${line}` : `line ${line} of the PTX`);

/** @type {(counts: any) => string[]} */
const accessKinds = (counts) => Object.keys(names.accesses).filter((kind) => counts[kind]?.requests);

/** @type {(access: any) => number} */
const waste = (access) => access.bank_conflicts ?? access.replays ?? access.sectors - access.ideal_sectors;

/** @type {(access: any) => string} */
function accessCost(access) {
  const cost = "sectors" in access ? `${counted(access.sectors, "sector")} (ideal: ${count(access.ideal_sectors)})`
                                   : counted(waste(access), "replays" in access ? "replay" : "bank conflict");
  return access.contended_lanes ? `${cost}, ${counted(access.contended_lanes, "contended lane")}` : cost;
}

/** @type {(counts: any) => string} */
const instructionText = (counts) => [
  `${counted(counts.instructions, "instruction")} with ${threeDigits(counts.active_lanes)} active lanes`,
  counts.branches && `${count(counts.divergent_branches)} of ${count(counts.branches)} branches split a warp`,
  counts.barriers && counted(counts.barriers, "barrier"),
].filter(Boolean).join("; ");

// ---- A kernel's source ----

/** @type {(line: any) => Element[]} */
function lineDetails(line) {
  const kinds = accessKinds(line);
  const request = element("div");
  const tabs = element("div", { class: "tabs" }, kinds.map((kind) => element("button", { click: () => show(kind) }, names.accesses[kind])));
  function show(kind) {
    const access = line[kind];
    markCurrent(tabs, tabs.children[kinds.indexOf(kind)]);
    request.replaceChildren(element("p", {}, `${counted(access.requests, "request")}, ${accessCost(access)}: `, element("b", {}, access.pattern)),
                            ...drawRequest(kind, access.example));
  }
  if (kinds.length) show(kinds.reduce((worst, kind) => (waste(line[kind]) > waste(line[worst]) ? kind : worst)));
  return [element("h3", {}, placeName(line)), remark(instructionText(line)), tabs, request];
}

/** @type {(kernel: any, wanted?: {file?: string, line?: number}) => Element} */
function sourceView(kernel, wanted) {
  const { lines } = kernel;
  const details = element("section", { class: "card", id: "line" });
  const listing = element("div");
  const hottest = lines.reduce((most, line) => (line.estimated_share > most.estimated_share ? line : most), lines[0]);
  const cells = (share, number, text) => [element("span", {}, share), element("span", {}, String(number)), text];
  const quiet = (texts, first) => texts.map((text, step) => element("div", { class: "row" }, cells("", first + step, text)));
  const show = (line, button) => {
    markCurrent(listing, button);
    details.replaceChildren(...lineDetails(line));
  };
  const chosen = lines.find((line) => line.line === wanted?.line && line.file === (wanted.file ?? null)) ?? hottest;
  lines.forEach((line, index) => {
    const previous = lines[index - 1];
    if (previous?.file !== line.file) listing.append(element("h3", {}, line.file ?? "PTX"));
    else if (line.file && previous.line + previous.after.length + 1 < line.line - line.before.length) listing.append(...quiet([""], "…"));
    const style = `--share: ${line.estimated_share / (hottest.estimated_share || 1)}`;
    const button = element("button", { class: "row", style, click: () => show(line, button) },
                           cells(line.estimated_share >= 0.005 ? `~${percent(line.estimated_share)}` : "", line.line, line.text));
    listing.append(...quiet(line.before, line.line - line.before.length), button, ...quiet(line.after, line.line + 1));
    if (line === chosen) show(line, button);
  });
  const left = element("div", {}, element("section", { class: "card source" }, listing), card("The whole kernel", kernelCounts(kernel)));
  return element("div", { class: "split" }, left, details);
}

// ---- A kernel ----

/** @type {(kernel: any) => Element} */
function tiles({ estimates, occupancy, active_lanes: activeLanes }) {
  const tile = (label, value, note) => element("div", { class: "card" }, remark(label), element("strong", {}, value), remark(note));
  const extent = (size) => size.join("×").replace(/(×1)+$/, "");
  const dram = estimates.dram_read_bytes + estimates.dram_written_bytes + estimates.dirty_bytes;
  return element("div", { class: "grid tiles" },
    tile("Time", `~${time(estimates.nanoseconds)}`, `grid ${extent(occupancy.largest_grid)}, block ${extent(occupancy.block)}`),
    tile("Bound by", estimates.bound, names.parts[estimates.roof]),
    tile("DRAM traffic", `~${bytes(dram)}`, `L2: ~${bytes(estimates.l2_bytes)}, L1: ${bytes(estimates.l1_bytes)}`),
    tile("Occupancy", `${occupancy.register_source === "estimate" ? "~" : ""}${threeDigits(occupancy.percent)}%`, `limited by ${names.resources[occupancy.limited_by]}`),
    tile("Active lanes", threeDigits(activeLanes), "of 32, per instruction"));
}

/** @type {(kernel: any) => Element} */
function busyParts({ estimates }) {
  const parts = Object.entries(estimates.busy_nanoseconds).filter(([, busy]) => busy).sort(([, left], [, right]) => right - left);
  return element("div", { class: "bars" }, parts.flatMap(([part, busy]) => [
    element("span", {}, names.parts[part]),
    element("span", { class: "bar", style: `width: ${(100 * busy) / parts[0][1]}%` }),
    element("span", { class: "faint" }, `~${time(busy)}`),
  ]));
}

/** @type {(kernel: any) => Element[]} */
function kernelCounts(kernel) {
  const operations = Object.entries(kernel.operations).filter(([, sum]) => sum).map(([type, sum]) => `${count(sum)} ${type}`);
  const row = (label, text) => element("p", {}, element("span", { class: "faint" }, `${label}: `), text);
  return [
    ...accessKinds(kernel).map((kind) => row(names.accesses[kind], `${counted(kernel[kind].requests, "request")}, ${accessCost(kernel[kind])}`)),
    row("warps", instructionText(kernel)),
    row("operations", operations.join(", ") || "none"),
    ...kernel.notes.map((note) => row("note", note)),
  ];
}

/** @type {(index: number, wanted?: {file?: string, line?: number}) => void} */
function showKernel(index, wanted) {
  const kernel = profile.kernels[index];
  const { threads, registers, register_source: source, shared_bytes: shared } = kernel.occupancy;
  markCurrent(kernelList, kernelList.querySelectorAll("button")[index]);
  kernelView.replaceChildren(
    element("h2", {}, kernel.signature), tiles(kernel), sourceView(kernel, wanted),
    element("div", { class: "grid" },
      card("How long each part is busy", busyParts(kernel)), card("Roofline", roofline(profile, kernel))),
    element("div", { class: "grid", id: "occupancy" },
      card(`Occupancy with ${counted(threads, "thread")}`, occupancyCurve(kernel, "threads", "threads per block", 1)),
      card(`with ${counted(registers, "register")} (${names.registers[source]})`, occupancyCurve(kernel, "registers", "registers per thread", 1)),
      card(`with ${counted(shared, "byte")} of shared memory`, occupancyCurve(kernel, "shared_bytes", "KiB of shared memory per block", 1024))));
  const [listing, current] = [kernelView.querySelector(".source"), kernelView.querySelector(".source [aria-current]")];
  if (current) listing.scrollTop = current.offsetTop - listing.clientHeight / 2;
}

/** @type {typeof showKernel} */
function goToKernel(index, wanted) {
  showKernel(index, wanted);
  kernelView.scrollIntoView();
}

// ---- The whole ----

/** @type {(advice: any, rank: number) => Element} */
function adviceCard(advice, rank) {
  return element("section", { class: "card advice" },
    element("h3", {}, `${rank + 1}. ${advice.message}`),
    element("button", { class: "link", click: () => goToKernel(advice.index, advice) }, advice.kernel, advice.line && `, ${placeName(advice)}`),
    remark(`${advice.size}; ~${percent(advice.estimated_share)} of the kernel's time${advice.on_full_card ? " on a full card" : ""}`),
    element("p", {}, element("b", {}, "Cure: "), advice.cure));
}

/** @type {() => Child[]} */
function adviceView() {
  const cards = profile.advice.map(adviceCard);
  const rest = cards.splice(3);
  return [
    element("h2", {}, "Advice"),
    cards.length ? element("div", { class: "grid" }, cards) : remark("None: no kernel wastes much of its time in a way that has a usual cure."),
    rest.length > 0 && element("details", {}, element("summary", {}, `${rest.length} more`), element("div", { class: "grid" }, rest)),
  ];
}

const kernelList = element("section", { class: "card kernels" }, table(
  ["Kernel", "Time", "Launches", "Occupancy", "Bound by"],
  profile.kernels.map(({ name, signature, estimates, launches, occupancy }, index) => [
    element("button", { class: "link", title: signature, click: () => showKernel(index) }, name),
    `~${time(estimates.nanoseconds)}`, count(launches), `${threeDigits(occupancy.percent)}%`, names.parts[estimates.roof],
  ])));

const transferList = element("section", { class: "card" }, table(
  ["Transfer", "Bytes", "Calls", "Time"],
  profile.transfers.map((transfer) => [
    `${names.transfers[transfer.kind]}${transfer.pageable ? ", pageable" : ""}`,
    bytes(transfer.bytes), count(transfer.calls), `~${time(transfer.estimated_nanoseconds)}`,
  ])));

const callList = element("section", { class: "card", id: "calls" },
  remark(`A roofline bound is the time that the operations take at the ${profile.device}'s peak, or the operands at that of its DRAM. A real call takes longer.`),
  table(["Function", "Sizes", "Calls", "Operations", "Read", "Written", "Roofline bound", "Bound by"], profile.library_calls.map((call) => [
    call.function, call.sizes?.join("×") ?? "other sizes", count(call.calls), count(call.operations), bytes(call.read_bytes),
    bytes(call.written_bytes), time(call.roofline_nanoseconds), call.bound === "compute" ? names.units[call.unit] : "DRAM",
  ])));

/** @type {(ranges: any[], depth: number) => Child[][]} */
const rangeRows = (ranges, depth) => ranges.flatMap((shown) => {
  const name = [shown.domain, shown.name || "(no name)"].filter(Boolean).join(": ");
  const label = element("span", { title: name, style: `padding-left: ${depth}em` }, name);
  const cells = shown.kind === "mark" ? [counted(shown.count, "mark"), "", "", "", ""] : [
    count(shown.count), `~${time(shown.estimated_nanoseconds)}`, count(shown.launches),
    shown.transfers ? `${count(shown.transfers)} (${bytes(shown.transferred_bytes)})` : "0",
    shown.library_calls ? `${count(shown.library_calls)} (bound: ${time(shown.roofline_nanoseconds)})` : "0",
  ];
  return [[label, ...cells], ...rangeRows(shown.ranges, depth + 1)];
});

const rangeList = element("section", { class: "card", id: "ranges" },
  table(["Range", "Count", "Time", "Launches", "Transfers", "Library calls"], rangeRows(profile.ranges, 0)),
  profile.range_notes && remark(`Note: ${profile.range_notes}.`));

document.title = `${profile.program}: drywarp profile`;
fill(document.body, {}, [
  element("h1", {}, `Profile of ${profile.program}`),
  remark(`Counts are exact for the program's PTX. ~ marks an estimate for the ${profile.device}; nothing here was timed.`),
  profile.kernels.length ? adviceView() : remark("No kernel was profiled."),
  profile.kernels.length > 1 && [element("h2", {}, "Kernels"), kernelList],
  kernelView,
  profile.library_calls.length > 0 && [element("h2", {}, "Library calls"), callList],
  (profile.ranges.length > 0 || profile.range_notes) && [element("h2", {}, "Ranges"), rangeList],
  Object.keys(profile.timeline.streams).length > 0 && [element("h2", {}, "Timeline"), timeline(profile, goToKernel)],
  profile.transfers.length > 0 && [element("h2", {}, "Transfers"), transferList],
]);
if (profile.kernels.length) showKernel(profile.advice[0]?.index ?? 0, profile.advice[0]);
