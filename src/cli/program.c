/* Finds an executable, and reads from an ELF file how it uses the CUDA runtime. */
#include "cli/cli.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_cuda_source(const char *name) {
    return ends_with(name, ".cu") || ends_with(name, ".CU");
}

bool is_executable_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *find_executable(Arena *arena, const char *name) {
    if (!strchr(name, '/')) {
        const char *search_path = getenv("PATH");
        char *folders = arena_format(arena, "%s", search_path ? search_path : "/bin:/usr/bin");
        for (const char *folder; (folder = strsep(&folders, ":"));) {
            const char *path = arena_format(arena, "%s/%s", *folder ? folder : ".", name);
            if (is_executable_file(path))
                return path;
        }
        name = *name ? arena_format(arena, "./%s", name) : name;
    }
    return access(name, F_OK) == 0 ? name : NULL;
}

static void add_name(Arena *arena, Words *names, const char *name, const char *prefix) {
    if (name && starts_with(name, prefix))
        words_add(arena, names, arena_format(arena, "%s", name));
}

static bool is_section(Elf *elf, size_t index, const char *name) {
    size_t names = 0;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0 || !gelf_getshdr(elf_getscn(elf, index), &header))
        return false;
    const char *actual = elf_strptr(elf, names, header.sh_name);
    return actual && strcmp(actual, name) == 0;
}

static void read_symbols(Arena *arena, Elf *elf, Elf_Data *symbols, size_t names, ElfFacts *facts) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        facts->imports_managed |=
            symbol.st_shndx == SHN_UNDEF && GELF_ST_VISIBILITY(symbol.st_other) == STV_PROTECTED;
        if (symbol.st_shndx == SHN_UNDEF) {
            add_name(arena, &facts->imports, name, "__cudaRegister");
            add_name(arena, &facts->calls, name, "");
        } else if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
                   is_section(elf, symbol.st_shndx, MANAGED_SECTION)) {
            add_name(arena, &facts->managed_variables, name, "");
        }
    }
}

static void read_section(Arena *arena, Elf *elf, Elf_Scn *section, ElfFacts *facts) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    facts->has_fat_binary |= is_section(elf, elf_ndxscn(section), ".nvFatBinSegment");

    GElf_Dyn entry;
    if (header.sh_type == SHT_DYNAMIC)
        for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
            if (entry.d_tag == DT_NEEDED)
                add_name(arena, &facts->libraries, elf_strptr(elf, header.sh_link, entry.d_un.d_val), "");

    if (header.sh_type == (elf64_getehdr(elf)->e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM))
        read_symbols(arena, elf, elf_getdata(section, NULL), header.sh_link, facts);
}

/* NULL unless it is a 64-bit ELF file. The descriptor is closed already, and elf_end releases the rest. */
static Elf *open_elf(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (!elf64_getehdr(elf) || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

ElfFacts read_elf_facts(Arena *arena, const char *path) {
    Elf *elf = open_elf(path);
    ElfFacts facts = {.machine = elf ? elf64_getehdr(elf)->e_machine : EM_NONE};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        read_section(arena, elf, section, &facts);
    elf_end(elf);
    return facts;
}

Bytes read_elf_section(Arena *arena, const char *path, const char *name) {
    Elf *elf = open_elf(path);
    Bytes bytes = {""};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf_Data *data = is_section(elf, elf_ndxscn(section), name) ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            bytes = (Bytes){arena_string(arena, data->d_buf, data->d_size), data->d_size};
    }
    elf_end(elf);
    return bytes;
}
