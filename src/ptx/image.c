/* Finds the PTX in all that the driver API loads: text, fat binaries, cubins, object files, archives, and the
 * output of its own linker. */
#include "ptx/lexer.h"

#include <gelf.h>
#include <pthread.h>
#include <string.h>

/* What our linker makes: this line with its NUL, each unit with a NUL, and one more NUL. */
static const char linked_magic[] = "// PTX units, linked by drywarp\n";

typedef struct {
    Arena *arena;
    unsigned capability;
    PtxImages *images;
    Error *error;
} Reader;

static bool damaged(const Reader *reader, const char *what) {
    return error_set(reader->error, ERROR_INVALID, "the %s is damaged", what);
}

static bool starts_with(const char *data, size_t size, const char *prefix) {
    return size >= strlen(prefix) && !strncmp(data, prefix, strlen(prefix));
}

static void add_unit(const Reader *reader, const char *text, size_t length) {
    LIST_PUSH(reader->arena, reader->images->units,
              (PtxText){arena_string(reader->arena, text, length), length});
}

/* ---- Linked units ---- */

PtxText ptx_pack_units(Arena *arena, const PtxImages *images) {
    size_t size = sizeof linked_magic + 1;
    for (uint32_t i = 0; i < images->units.count; i++)
        size += images->units.items[i].length + 1;
    char *packed = arena_allocate(arena, size);
    char *end = mempcpy(packed, linked_magic, sizeof linked_magic);
    for (uint32_t i = 0; i < images->units.count; i++)
        end = (char *)mempcpy(end, images->units.items[i].text, images->units.items[i].length) + 1;
    return (PtxText){packed, size};
}

static bool read_linked(const Reader *reader, const char *data, size_t size) {
    for (size_t offset = strnlen(data, size) + 1; offset < size;) {
        size_t length = strnlen(data + offset, size - offset);
        if (!length)
            return true;
        add_unit(reader, data + offset, length);
        offset += length + 1;
    }
    return damaged(reader, "linked image");
}

/* ---- ELF ---- */

/* With -lineinfo or -G a cubin keeps the PTX of each unit in a section, with NULs for the ends of lines.
 * Linking joins the sections that have one name. */
static void read_ptx_section(const Reader *reader, const Elf_Data *section) {
    char *text = arena_string(reader->arena, section->d_buf, section->d_size);
    for (size_t i = 0; i < section->d_size; i++)
        if (!text[i])
            text[i] = '\n';
    for (char *next = NULL; text; text = next) {
        char *version = strstr(text, ".version");
        next = version ? strstr(version, "\n.version") : NULL;
        if (next)
            *next++ = '\0';
        LIST_PUSH(reader->arena, reader->images->units, (PtxText){text, strlen(text)});
    }
}

static bool read_fat_section(const Reader *reader, const Elf_Data *section) {
    PtxImages found;
    if (!ptx_read_fat_binary(reader->arena, section->d_buf, section->d_size, reader->capability, &found,
                             reader->error))
        return false;
    for (uint32_t i = 0; i < found.units.count; i++)
        LIST_PUSH(reader->arena, reader->images->units, found.units.items[i]);
    reader->images->has_machine_code |= found.has_machine_code;
    reader->images->lowest_target = found.lowest_target;
    return true;
}

static bool read_sections(const Reader *reader, Elf *file) {
    GElf_Ehdr header;
    size_t names = 0;
    if (!gelf_getehdr(file, &header) || elf_getshdrstrndx(file, &names))
        return damaged(reader, "ELF file");
    reader->images->is_cubin = header.e_machine == EM_CUDA;
    reader->images->has_machine_code |= reader->images->is_cubin;
    for (Elf_Scn *section = elf_nextscn(file, NULL); section; section = elf_nextscn(file, section)) {
        GElf_Shdr entry;
        const char *name = gelf_getshdr(section, &entry) ? elf_strptr(file, names, entry.sh_name) : NULL;
        if (!name)
            return damaged(reader, "ELF file");
        bool is_ptx = starts_with(name, SIZE_MAX, ".nv_debug_ptx_txt");
        if (!is_ptx && strcmp(name, "__nv_relfatbin") != 0 && strcmp(name, ".nv_fatbin") != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (!data || !data->d_buf)
            return damaged(reader, "ELF file");
        if (is_ptx)
            read_ptx_section(reader, data);
        else if (!read_fat_section(reader, data))
            return false;
    }
    return true;
}

/* The member of libcudadevrt.a. It talks to NVIDIA's driver; our device supplies its functions. */
static bool is_device_runtime(Elf *member) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    return header && !strcmp(header->ar_name, "cuda_device_runtime.o");
}

static bool read_archive(const Reader *reader, Elf *archive) {
    bool is_good = true;
    Elf *member = NULL;
    for (Elf_Cmd next = ELF_C_READ_MMAP; is_good && (member = elf_begin(-1, next, archive));
         elf_end(member)) {
        is_good = elf_kind(member) != ELF_K_ELF || is_device_runtime(member) || read_sections(reader, member);
        next = elf_next(member);
    }
    return is_good;
}

/* The tables of sections and segments come last. */
static size_t elf_size(const void *data) {
    Elf64_Ehdr header;
    memcpy(&header, data, sizeof header);
    size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections_end > segments_end ? sections_end : segments_end;
}

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

static bool read_elf(const Reader *reader, const char *data, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    size = size == SIZE_MAX ? elf_size(data) : size;
    if (size > INT32_MAX)
        return damaged(reader, "ELF file");
    /* libelf wants memory that is aligned, and that it may change. */
    Elf *file = elf_memory(arena_copy(reader->arena, data, size), size);
    bool is_good = elf_kind(file) == ELF_K_AR ? read_archive(reader, file) : read_sections(reader, file);
    elf_end(file);
    return is_good;
}

/* ---- Any image ---- */

static bool read_text(const Reader *reader, const char *text, size_t size) {
    size_t length = strnlen(text, size);
    if (!memmem(text, length, ".version", strlen(".version")))
        return error_set(
            reader->error, ERROR_INVALID,
            "the image is no fat binary or cubin, and lacks the '.version' that PTX starts with");
    reader->images->is_text = true;
    add_unit(reader, text, length);
    return true;
}

bool ptx_read_image(Arena *arena, const void *data, size_t size, unsigned capability, PtxImages *images,
                    Error *error) {
    const Reader reader = {arena, capability, images, error};
    *images = (PtxImages){0};
    if (starts_with(data, size, "\x50\xED\x55\xBA") || starts_with(data, size, "\xB1\x43\x62\x46"))
        return ptx_read_fat_binary(arena, data, size, capability, images, error);
    if (starts_with(data, size, ELFMAG) || (size != SIZE_MAX && starts_with(data, size, "!<arch>\n")))
        return read_elf(&reader, data, size);
    if (starts_with(data, size, linked_magic))
        return read_linked(&reader, data, size);
    return read_text(&reader, data, size);
}
