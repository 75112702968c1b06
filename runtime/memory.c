/* Arrays. They end in the opposite order of their making, so the heap is a stack that runs through a list of chunks.
 * Chunks stay when their arrays end: an array that is declared in a loop gets the same warm memory each time.
 * Memory that comes fresh from the system is zero already, and is not touched until the program uses it. */
#include <sys/mman.h>

enum {
    LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SMALL_CHUNK = 64 << 10,
    LARGE_CHUNK = 32 << 20,
    /* Past this the system clears an array, so that pages which are never used again cost nothing. */
    LONGEST_MEMSET = 64 << 20,
};

/* A larger array is likely to be sparse, and huge pages would multiply its memory by 512. */
#define LARGEST_WITH_HUGE_PAGES (4ull << 30)

struct chunk {
    struct chunk *previous, *next;
    char *fresh, *end; /* All from `fresh` on is zero. */
    void *mapping;     /* NULL where the chunk is from malloc. */
    size_t mapped;
};

static char *align_up(char *address, size_t alignment) { return address + (-(uintptr_t)address & (alignment - 1)); }

static struct chunk *malloc_chunk(size_t bytes) {
    struct chunk *chunk = malloc(bytes);
    if (chunk) *chunk = (struct chunk){.fresh = (char *)chunk + bytes, .end = (char *)chunk + bytes};
    return chunk;
}

static struct chunk *mapped_chunk(size_t bytes) {
    bytes += -bytes & (HUGE_PAGE - 1);
    size_t mapped = bytes + HUGE_PAGE;
    char *mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return NULL;
    char *start = align_up(mapping, HUGE_PAGE);
    if (bytes <= LARGEST_WITH_HUGE_PAGES) madvise(start, bytes, MADV_HUGEPAGE);
    struct chunk *chunk = (struct chunk *)start;
    *chunk = (struct chunk){.fresh = (char *)(chunk + 1), .end = start + bytes, .mapping = mapping, .mapped = mapped};
    return chunk;
}

static void release_chunks(struct chunk *chunk) {
    for (struct chunk *next; chunk; chunk = next) {
        next = chunk->next;
        if (chunk->mapping) {
            munmap(chunk->mapping, chunk->mapped);
        } else {
            free(chunk);
        }
    }
}

/* Where in a page the nth live large array starts: each as far as can be from those before it, so that equal indices
 * neither share cache sets nor look alike to the processor's check of loads against earlier stores. */
static size_t stagger(size_t nth) {
    size_t offset = 0;
    for (size_t step = PAGE / 2; step >= LINE; step /= 2, nth /= 2) offset += nth % 2 * step;
    return offset;
}

/* Where an array would start, leaving room before it for the mark to go back to; NULL where it does not fit. */
static char *place_array(const struct heap_mark *heap, size_t bytes) {
    char *start = align_up(heap->top + sizeof *heap, LINE);
    if (bytes >= PAGE) start += (stagger(heap->staggered) - (uintptr_t)start) % PAGE;
    return (uintptr_t)start + bytes <= (uintptr_t)heap->chunk->end ? start : NULL;
}

static void enter_chunk(struct heap_mark *heap, struct chunk *chunk) {
    heap->chunk = chunk;
    heap->top = (char *)(chunk + 1);
}

/* A brief run takes what malloc can give it, which may still be warm from the run before. */
static struct chunk *new_chunk(size_t needed, bool is_brief) {
    if (needed >= LARGE_CHUNK) return mapped_chunk(needed);
    if (is_brief) return malloc_chunk(needed < SMALL_CHUNK ? SMALL_CHUNK : needed);
    struct chunk *chunk = mapped_chunk(LARGE_CHUNK);
    return chunk ? chunk : mapped_chunk(needed);
}

/* Moves on to a chunk that holds the array. The first is always the small one, and is there for the rest of the run. */
static char *place_in_next_chunk(struct heap_mark *heap, size_t bytes, bool is_brief) {
    struct chunk *current = heap->chunk, *chunk = current->next;
    if (chunk) {
        enter_chunk(heap, chunk);
        char *start = place_array(heap, bytes);
        if (start) return start;
        release_chunks(chunk);
    }
    current->next = chunk = new_chunk(bytes + 2 * PAGE, is_brief);
    if (!chunk) return NULL;
    chunk->previous = current;
    enter_chunk(heap, chunk);
    return place_array(heap, bytes);
}

static void clear(char *start, char *end) {
    if (end - start > LONGEST_MEMSET) {
        char *first = align_up(start, HUGE_PAGE), *last = align_up(end - HUGE_PAGE, HUGE_PAGE);
        if (madvise(first, last - first, MADV_DONTNEED) == 0) {
            memset(last, 0, end - last);
            end = first;
        }
    }
    if (start < end) memset(start, 0, end - start);
}

static char *push_array(struct context *context, size_t bytes, bool zeroed) {
    if (!context->heap.chunk) {
        struct chunk *first = malloc_chunk(SMALL_CHUNK);
        if (!first) return NULL;
        enter_chunk(&context->heap, first);
    }
    struct heap_mark heap = context->heap;
    char *start = place_array(&heap, bytes);
    if (!start && !(start = place_in_next_chunk(&heap, bytes, context->is_brief))) return NULL;
    ((struct heap_mark *)start)[-1] = context->heap;
    heap.top = start + bytes;
    heap.fenced = NULL;
    heap.staggered += bytes >= PAGE;
    if (zeroed) clear(start, heap.top < heap.chunk->fresh ? heap.top : heap.chunk->fresh);
    if (heap.top > heap.chunk->fresh) heap.chunk->fresh = heap.top;
    context->heap = heap;
    return start;
}

/* Tests of the compiler ask for fences. Then an array that need not be zero starts as garbage, and so do the bytes after
 * every array, which must still be that when it ends. */
enum { ZEROED = 1, FENCED = 2, GUARDED = 4, FENCE = 64, GARBAGE = 0x5B, MOST_GARBAGE = 1 << 20, MOST_GUARDED = 8 };

static char *push_fenced_array(struct context *context, size_t bytes, bool zeroed) {
    char *array = push_array(context, bytes + FENCE, zeroed);
    if (!array) return NULL;
    if (!zeroed) memset(array, GARBAGE, bytes < MOST_GARBAGE ? bytes : MOST_GARBAGE);
    memset(array + bytes, GARBAGE, FENCE);
    return context->heap.fenced = array;
}

/* The fuzzer also asks that the first arrays of a run end at a page which cannot be read. */
static char *push_guarded_array(struct context *context, size_t bytes, bool zeroed) {
    size_t page = sysconf(_SC_PAGESIZE), used = (sizeof(struct chunk) + sizeof(struct heap_mark) + bytes) / page * page + page;
    char *mark = push_array(context, 0, false);
    char *mapping = mmap(NULL, used + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!mark || mapping == MAP_FAILED || mprotect(mapping + used, page, PROT_NONE)) return NULL;
    *(struct chunk *)mapping = (struct chunk){.next = context->guarded, .mapping = mapping, .mapped = used + page};
    context->guarded = (struct chunk *)mapping;
    context->guarded_count++;
    char *array = mapping + used - bytes;
    memcpy(array - sizeof(struct heap_mark), mark - sizeof(struct heap_mark), sizeof(struct heap_mark));
    return memset(array, zeroed ? 0 : GARBAGE, bytes);
}

/* From the last array back to `first`. */
static void check_fences(struct heap_mark heap, const char *first) {
    for (; heap.fenced; heap = ((struct heap_mark *)heap.fenced)[-1]) {
        for (const char *byte = heap.top - FENCE; byte < heap.top; byte++) {
            if (*byte != GARBAGE) abort();
        }
        if (heap.fenced == first) return;
    }
}

/* Returns NULL after a trap. */
LOOPC_API void *loopc_allocate(struct context *context, uint64_t site, size_t element, uint64_t flags, int64_t rank,
                               const int64_t *sizes) {
    size_t bytes;
    char *array = NULL;
    if (array_bytes(element, rank, sizes, &bytes)) {
        bool is_guarded = flags & GUARDED && context->guarded_count < MOST_GUARDED && bytes < MOST_GARBAGE;
        array = (is_guarded ? push_guarded_array : flags & FENCED ? push_fenced_array : push_array)(context, bytes, flags & ZEROED);
    }
    if (!array) {
        fail(context, STATUS_TRAP, program_data(context, site), "out of memory");
        return NULL;
    }
    context->heap.live += bytes;
    if (context->heap.live > context->peak) context->peak = context->heap.live;
    return array;
}

/* Frees this array and all that were made after it. */
LOOPC_API void loopc_free(struct context *context, void *array) {
    check_fences(context->heap, array);
    memcpy(&context->heap, (char *)array - sizeof context->heap, sizeof context->heap);
}

/* Gives back all that a run holds, also after a trap. */
static void release_context(struct context *context) {
    check_fences(context->heap, NULL);
    struct chunk *first = context->heap.chunk;
    while (first && first->previous) first = first->previous;
    release_chunks(first);
    release_chunks(context->guarded);
    free(context->input.word);
    for (unsigned k = 0; k < context->helper_count; k++) release_context(&context->helpers[k]);
    free(context->helpers);
}
