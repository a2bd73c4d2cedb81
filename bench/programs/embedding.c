/* Times osecpu's C API and Lua 5.4's at the same tasks, and prints a line of nanoseconds for each: Lua, JIT
 * and interpreter. The argument is how many calls to make. Both sides compile their source beforehand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <lauxlib.h>
#include <osecpu.h>

enum { CALLS_PER_INSTANCE = 200, REPEATS = 5 };

static const char aska_source[] =
    "import Int32s step(Int32s a, Int32s b);\n"
    "export Int32s add(Int32s a, Int32s b) { return a + b; }\n"
    "export Int32s loop(Int32s n, Int32s sum) { while (n-- > 0) sum = step(sum, 1); return sum; }\n";
static const char lua_source[] =
    "local step = ...\n"
    "return function(a, b) return a + b end,\n"
    "       function(n, sum) for _ = 1, n do sum = step(sum, 1) end return sum end\n";

/* Each task returns its count, as the guest has worked it out. */
typedef enum { MAKE, MAKE_AND_CALL, CALL_GUEST, CALL_HOST, TASKS } Task;

static void require(bool holds, const char *cause)
{
    if (!holds) {
        fprintf(stderr, "%s\n", cause);
        exit(EXIT_FAILURE);
    }
}

/* Lua, with none of its libraries */

enum { LUA_ADD = 1, LUA_LOOP };

typedef struct {
    char bytes[1024];
    size_t size;
} Chunk;

static int keep_chunk(lua_State *lua, const void *bytes, size_t size, void *context)
{
    Chunk *chunk = context;
    (void)lua;
    require(size <= sizeof chunk->bytes - chunk->size, "the chunk is too long");
    memcpy(chunk->bytes + chunk->size, bytes, size);
    chunk->size += size;
    return 0;
}

static int step_for_lua(lua_State *lua)
{
    lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
    return 1;
}

static lua_State *make_lua(const Chunk *chunk)
{
    lua_State *lua = luaL_newstate();
    require(lua != NULL && luaL_loadbuffer(lua, chunk->bytes, chunk->size, "") == LUA_OK, "Lua cannot load");
    lua_pushcfunction(lua, step_for_lua);
    lua_call(lua, 1, 2);
    return lua;
}

static long call_lua(lua_State *lua, int function, long a, long b)
{
    lua_pushvalue(lua, function);
    lua_pushinteger(lua, a);
    lua_pushinteger(lua, b);
    require(lua_pcall(lua, 2, 1, 0) == LUA_OK, "Lua's call fails");
    long result = (long)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return result;
}

static long run_lua(const void *chunk, Task task, long count)
{
    long done = 0;
    while (done < count) {
        lua_State *lua = make_lua(chunk);
        if (task == CALL_HOST)
            done = call_lua(lua, LUA_LOOP, count, 0);
        else
            do
                done = task == MAKE ? done + 1 : call_lua(lua, LUA_ADD, done, 1);
            while (task == CALL_GUEST && done < count);
        lua_close(lua);
    }
    return done;
}

/* osecpu, with its safe defaults */

typedef struct {
    OseProgram *program;
    OseExport add, loop;
} Guest;

static OseError error;

static void step_for_osecpu(OseInstance *instance, void *context, const OseValue *arguments,
                            OseValue *results)
{
    (void)instance, (void)context;
    results[0].i = arguments[0].i + arguments[1].i;
}

static Guest compile_guest(const OseModule *module, OseEngine engine)
{
    OseHostFunction step = {"step", "ii:i", step_for_osecpu, NULL};
    OseCompileOptions options = {.engine = engine, .functions = &step, .function_count = 1};
    Guest guest;
    require(ose_program_compile(module, &options, &guest.program, &error) == OSE_OK &&
                ose_program_find(guest.program, "add", "ii:i", &guest.add, &error) == OSE_OK &&
                ose_program_find(guest.program, "loop", "ii:i", &guest.loop, &error) == OSE_OK,
            error.message);
    return guest;
}

static long call_osecpu(OseInstance *instance, const OseExport *function, long a, long b)
{
    OseValue arguments[2], result;
    arguments[0].i = a;
    arguments[1].i = b;
    require(ose_instance_call(instance, function, arguments, &result, &error) == OSE_OK, error.message);
    return (long)result.i;
}

static long run_osecpu(const void *context, Task task, long count)
{
    const Guest *guest = context;
    long done = 0;
    while (done < count) {
        OseInstance *instance;
        require(ose_instance_new(guest->program, NULL, &instance, &error) == OSE_OK, error.message);
        if (task == CALL_HOST)
            done = call_osecpu(instance, &guest->loop, count, 0);
        else
            do
                done = task == MAKE ? done + 1 : call_osecpu(instance, &guest->add, done, 1);
            while (task == CALL_GUEST && done < count);
        ose_instance_free(instance);
    }
    return done;
}

int main(int count, char **words)
{
    long calls = count == 2 ? strtol(words[1], NULL, 10) : 0;
    require(calls >= CALLS_PER_INSTANCE, "usage: embedding CALLS");

    Chunk chunk = {0};
    lua_State *lua = luaL_newstate();
    require(lua != NULL && luaL_loadstring(lua, lua_source) == LUA_OK, "Lua cannot compile");
    lua_dump(lua, keep_chunk, &chunk, true);
    lua_close(lua);

    OseModule *module;
    OseBytes source = {(const uint8_t *)aska_source, strlen(aska_source)};
    require(ose_module_load(source, &(OseLoadOptions){.name = "guest.ask", .language = OSE_ASKA}, &module,
                            &error) == OSE_OK,
            error.message);
    Guest jit = compile_guest(module, OSE_ENGINE_JIT), interpreter = compile_guest(module, OSE_ENGINE_INTERP);

    const void *peers[] = {&chunk, &jit, &interpreter};
    for (Task task = MAKE; task < TASKS; task++) {
        long rounds = task <= MAKE_AND_CALL ? calls / CALLS_PER_INSTANCE : calls;
        double best[] = {1e9, 1e9, 1e9};
        for (int turn = 0; turn < 3 * REPEATS; turn++) {
            int peer = turn % 3;
            clock_t start = clock();
            require((peer == 0 ? run_lua : run_osecpu)(peers[peer], task, rounds) == rounds,
                    "a result is wrong");
            double each = (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (double)rounds;
            best[peer] = each < best[peer] ? each : best[peer];
        }
        printf("%.2f %.2f %.2f\n", best[0], best[1], best[2]);
    }
    ose_program_free(jit.program);
    ose_program_free(interpreter.program);
    ose_module_free(module);
    return 0;
}
