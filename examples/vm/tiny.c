/* A small language with a stack VM, which forthsight makes faster. The manual's
   page other-vms.md takes it through these builds:

     -DTRACE     writes a trace:  tiny PROGRAM SIZE TRACE
     -DFUSE      has the superinstructions of fused.h, from `sequences --pick`
     -DPREFETCH  prefetches the handler that tables.h predicts, from `export`
     -DCOUNT     prints its dispatches, and with -DPREFETCH its hits

   `tiny PROGRAM SIZE` runs the program's main(SIZE). A program is functions:

     fun NAME(NAME, ...) { STATEMENT ... }

   A statement is `NAME = E`, `mem[E] = E`, `if E { } else { }`, `while E { }`,
   `return E` or `print E`. An expression E has numbers, names, mem[E], calls of
   functions that are defined by then, and  & == != < > + - * / %.

   It is C99, but for the labels as values that GCC and Clang have. */

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef TRACE
#include <forthsight/trace.h>
#endif
#ifdef PREFETCH
#include "tables.h"
#endif
#ifdef FUSE
#include "fused.h"
#else
#define FORTHSIGHT_SUPERINSTRUCTIONS(X, OP)
#endif

/* Each opcode, and where control goes after it. */
/* clang-format off */
#define OPCODES(X) \
  X(CONST, PLAIN) X(GET, PLAIN) X(SET, PLAIN) X(LOAD, PLAIN) X(STORE, PLAIN) \
  X(AND, PLAIN) X(EQ, PLAIN) X(NE, PLAIN) X(LT, PLAIN) X(GT, PLAIN) \
  X(ADD, PLAIN) X(SUB, PLAIN) X(MUL, PLAIN) X(DIV, PLAIN) X(MOD, PLAIN) \
  X(PRINT, PLAIN) X(JUMP, JUMP) X(UNLESS, BRANCH) X(CALL, CALL) \
  X(RETURN, RETURN) X(HALT, RETURN)
/* clang-format on */

#define AS_NUMBER(name, flow) name,
enum { OPCODES(AS_NUMBER) OPCODE_COUNT };

enum {
  MAX_CODE = 1 << 12,
  MAX_NAMES = 64,
  MAX_CALLS = 1 << 12,
  MEMORY = 1 << 20,
  /* A call's locals and operands. */
  FRAME = MAX_NAMES + MAX_CODE
};

typedef struct {
  int32_t opcode; /* From OPCODE_COUNT on, a superinstruction. */
  int32_t operand;
} Instruction;

typedef char Name[32];

typedef struct {
  Name name;
  uint32_t line;
  int start, end, parameters, locals;
} Function;

static Instruction code[MAX_CODE];
static uint32_t lines[MAX_CODE];
static int code_size;
static Function functions[MAX_NAMES];
static int function_count;
static const char* path;
static char text[1 << 16];

static void fail(uint32_t line, const char* problem, const char* detail) {
  fprintf(stderr, "%s:%" PRIu32 ": %s%s\n", path, line, problem, detail);
  exit(1);
}

/* ---- The compiler ---- */

static const char* rest = text;
static Name token;
static uint32_t token_line = 1, last_line;
static Name locals[MAX_NAMES];
static int local_count;

static void advance(void) {
  last_line = token_line;
  for (; isspace((unsigned char)*rest) || *rest == '#'; ++rest) {
    if (*rest == '#') rest += strcspn(rest, "\n") - 1;
    token_line += *rest == '\n';
  }
  size_t length = 0;
  while (isalnum((unsigned char)rest[length]) || rest[length] == '_') ++length;
  if (length == 0 && *rest)
    length = strchr("=!", *rest) && rest[1] == '=' ? 2 : 1;
  if (length >= sizeof token) fail(token_line, "a name is too long", "");
  memcpy(token, rest, length);
  token[length] = 0;
  rest += length;
}

static int take(const char* wanted) {
  if (strcmp(token, wanted) != 0) return 0;
  advance();
  return 1;
}

static void expect(const char* wanted) {
  if (!take(wanted)) fail(token_line, "expected ", wanted);
}

static void take_name(Name name) {
  if (!isalpha((unsigned char)*token)) fail(token_line, "expected a name", "");
  strcpy(name, token);
  advance();
}

static int emit(int opcode, int operand) {
  if (code_size == MAX_CODE) fail(last_line, "the program is too long", "");
  code[code_size] = (Instruction){.opcode = opcode, .operand = operand};
  lines[code_size] = last_line;
  return code_size++;
}

static int local_named(const char* name, int may_be_new) {
  for (int i = 0; i < local_count; ++i) {
    if (strcmp(locals[i], name) == 0) return i;
  }
  if (!may_be_new) fail(last_line, "nothing is called ", name);
  if (local_count == MAX_NAMES) fail(last_line, "too many names", "");
  strcpy(locals[local_count], name);
  return local_count++;
}

static int function_named(const char* name, int arguments) {
  for (int i = 0; i < function_count; ++i) {
    if (strcmp(functions[i].name, name) == 0 &&
        functions[i].parameters == arguments)
      return i;
  }
  fail(last_line, "no function with that many parameters is called ", name);
  return 0;
}

static void expression(int level);

static void operand(void) {
  Name name;
  if (isdigit((unsigned char)*token)) {
    const long long number = strtoll(token, NULL, 10);
    if (number > INT32_MAX) fail(token_line, "too large: ", token);
    advance();
    emit(CONST, (int)number);
  } else if (take("(")) {
    expression(0);
    expect(")");
  } else if (take("mem")) {
    expect("[");
    expression(0);
    expect("]");
    emit(LOAD, 0);
  } else if (take_name(name), take("(")) {
    int arguments = 0;
    for (; !take(")"); ++arguments) {
      if (arguments > 0) expect(",");
      expression(0);
    }
    emit(CALL, function_named(name, arguments));
  } else {
    emit(GET, local_named(name, 0));
  }
}

static void expression(int level) {
  static const struct {
    const char* sign;
    int level, opcode;
  } kOperators[] = {{"&", 0, AND}, {"==", 1, EQ}, {"!=", 1, NE}, {"<", 1, LT},
                    {">", 1, GT},  {"+", 2, ADD}, {"-", 2, SUB}, {"*", 3, MUL},
                    {"/", 3, DIV}, {"%", 3, MOD}};
  operand();
  for (size_t i = 0; i < sizeof kOperators / sizeof *kOperators;) {
    if (kOperators[i].level >= level && take(kOperators[i].sign)) {
      expression(kOperators[i].level + 1);
      emit(kOperators[i].opcode, 0);
      i = 0;
    } else {
      ++i;
    }
  }
}

static void block(void) {
  for (expect("{"); !take("}");) {
    const int start = code_size;
    Name name;
    if (take("while")) {
      expression(0);
      const int test = emit(UNLESS, 0);
      block();
      emit(JUMP, start);
      code[test].operand = code_size;
    } else if (take("if")) {
      expression(0);
      int forward = emit(UNLESS, 0);
      block();
      if (take("else")) {
        code[forward].operand = code_size + 1;
        forward = emit(JUMP, 0);
        block();
      }
      code[forward].operand = code_size;
    } else if (take("return")) {
      expression(0);
      emit(RETURN, 0);
    } else if (take("print")) {
      expression(0);
      emit(PRINT, 0);
    } else if (take("mem")) {
      expect("[");
      expression(0);
      expect("]");
      expect("=");
      expression(0);
      emit(STORE, 0);
    } else {
      take_name(name);
      expect("=");
      expression(0);
      emit(SET, local_named(name, 1));
    }
  }
}

static Function* begin_function(void) {
  if (function_count == MAX_NAMES) fail(last_line, "too many functions", "");
  functions[function_count] = (Function){.line = last_line, .start = code_size};
  return &functions[function_count++];
}

/* The last function is one more than the program's, and calls its main. */
static void compile(int size) {
  for (advance(); *token;) {
    expect("fun");
    Function* const function = begin_function();
    take_name(function->name);
    expect("(");
    for (local_count = 0; !take(")");) {
      if (local_count > 0) expect(",");
      Name name;
      take_name(name);
      local_named(name, 1);
    }
    function->parameters = local_count;
    block();
    emit(CONST, 0);
    emit(RETURN, 0);
    function->locals = local_count;
    function->end = code_size;
  }
  Function* const start = begin_function();
  strcpy(start->name, "(start)");
  emit(CONST, size);
  emit(CALL, function_named("main", 1));
  emit(HALT, 0);
  start->end = code_size;
}

/* ---- Tracing ---- */

#ifdef TRACE
static forthsight_trace trace;
static uint32_t sites[MAX_CODE];

static void open_trace(const char* trace_path) {
#define AS_OPCODE(name, flow) {#name, FORTHSIGHT_##flow},
  static const forthsight_opcode kOpcodes[] = {OPCODES(AS_OPCODE)};
  forthsight_open(&trace, trace_path, kOpcodes, OPCODE_COUNT);
  forthsight_source(&trace, path, text, strlen(text));

  static uint32_t opcodes[MAX_CODE];
  for (int i = 0; i < code_size; ++i) opcodes[i] = code[i].opcode;
  for (const Function* f = functions; f != functions + function_count; ++f) {
    const forthsight_function described = {
        f->name,         path, f->line, f->end - f->start, opcodes + f->start,
        lines + f->start};
    uint32_t site;
    forthsight_define(&trace, &described, &site);
    for (int i = f->start; i < f->end; ++i) sites[i] = site++;
  }
}
#define TRACED(call) call
#else
#define TRACED(call)
#endif

/* ---- Superinstructions ---- */

/* Gives each instruction the longest superinstruction that begins there. Those
   after it keep their places and operands, so no jump needs to change. */
static void fuse(void) {
#define AS_ROW(index, length, parts) {length, {parts}},
#define AS_PART(opcode, name, string) opcode,
  static const struct {
    int length, opcodes[8];
  } kRows[] = {FORTHSIGHT_SUPERINSTRUCTIONS(AS_ROW, AS_PART){0, {0}}};
  for (int at = 0; at < code_size; ++at) {
    int longest = 0, fused = code[at].opcode;
    for (int row = 0; kRows[row].length > 0; ++row) {
      int n = 0;
      while (n < kRows[row].length && at + n < code_size &&
             code[at + n].opcode == kRows[row].opcodes[n]) {
        ++n;
      }
      if (n == kRows[row].length && n > longest) {
        longest = n;
        fused = OPCODE_COUNT + row;
      }
    }
    code[at].opcode = fused;
  }
}

/* ---- The interpreter ---- */

#ifdef COUNT
static uint64_t dispatches, hits;
#define COUNTED(statement) statement
#else
#define COUNTED(statement)
#endif

#ifdef PREFETCH
#define PREDICT(opcode)                                          \
  COUNTED(hits += predicted == opcode;                           \
          predicted = forthsight_chains[opcode][0];)             \
  if (forthsight_chains[opcode][0] >= 0) {                       \
    __builtin_prefetch(kHandlers[forthsight_chains[opcode][0]]); \
  }
#else
#define PREDICT(opcode)
#endif

/* What each opcode does, once for its own handler and for any that it is fused
   into. `ip` has passed the instruction. Arithmetic wraps round. */
/* clang-format off */
#define OPERAND ip[-1].operand
#define REQUIRE(holds, problem) if (!(holds)) fail(lines[ip - 1 - code], problem, "");
#define BINARY(result) { const int64_t a = *--sp, b = top; top = (result); }
#define WRAPPING(sign) BINARY((int64_t)((uint64_t)a sign (uint64_t)b))
#define DO_CONST *sp++ = top; top = OPERAND;
#define DO_GET *sp++ = top; top = frame[OPERAND];
#define DO_SET frame[OPERAND] = top; top = *--sp;
#define DO_LOAD REQUIRE((uint64_t)top < MEMORY, "outside mem") top = memory[top];
#define DO_STORE REQUIRE((uint64_t)sp[-1] < MEMORY, "outside mem") \
  memory[sp[-1]] = top; top = *(sp -= 2);
#define DO_AND BINARY(a & b)
#define DO_EQ BINARY(a == b)
#define DO_NE BINARY(a != b)
#define DO_LT BINARY(a < b)
#define DO_GT BINARY(a > b)
#define DO_ADD WRAPPING(+)
#define DO_SUB WRAPPING(-)
#define DO_MUL WRAPPING(*)
#define DO_DIV REQUIRE(top > 0, "a divisor must be positive") BINARY(a / b)
#define DO_MOD REQUIRE(top > 0, "a divisor must be positive") BINARY(a % b)
#define DO_PRINT printf("%" PRId64 "\n", top); top = *--sp;
#define DO_JUMP LEAVE ip = code + OPERAND; LAND
#define DO_UNLESS { const int64_t flag = top; top = *--sp; if (!flag) { DO_JUMP DISPATCH } }
#define DO_CALL { \
  const Function* const callee = &functions[OPERAND]; \
  REQUIRE(caller != callers + MAX_CALLS && sp < stack + MEMORY - FRAME, "calls nest too deep") \
  *caller++ = (Caller){ip, frame}; \
  *sp++ = top; \
  frame = sp - callee->parameters; \
  for (int i = callee->parameters; i < callee->locals; ++i) *sp++ = 0; \
  LEAVE TRACED(forthsight_call(&trace);) ip = code + callee->start; LAND }
#define DO_RETURN sp = frame; --caller; frame = caller->frame; \
  LEAVE TRACED(forthsight_return(&trace);) ip = caller->ip; LAND
#define DO_HALT LEAVE return;

/* The trace is told only where straight code ends, and where the next begins. */
#define LEAVE TRACED(forthsight_through(&trace, sites[ip - 1 - code]);)
#define LAND TRACED(forthsight_at(&trace, sites[ip - code]);)

#define BEGIN(opcode) PREDICT(opcode) ++ip;
#define DISPATCH COUNTED(++dispatches;) goto *kHandlers[ip->opcode];

#define AS_ADDRESS(name, flow) &&do_##name,
#define AS_HANDLER(name, flow) do_##name: BEGIN(name) DO_##name DISPATCH
#define AS_FUSED_ADDRESS(index, length, parts) &&fused_##index,
#define AS_FUSED_HANDLER(index, length, parts) fused_##index: parts DISPATCH
#define AS_FUSED_PART(opcode, name, string) BEGIN(opcode) DO_##name

static void run(void) {
  static const void* const kHandlers[] = {
      OPCODES(AS_ADDRESS) FORTHSIGHT_SUPERINSTRUCTIONS(AS_FUSED_ADDRESS, AS_PART)};
  typedef struct { const Instruction* ip; int64_t* frame; } Caller;
  static Caller callers[MAX_CALLS];
  static int64_t stack[MEMORY], memory[MEMORY];

  const Instruction* ip = code + functions[function_count - 1].start;
  Caller* caller = callers;
  int64_t *frame = stack, *sp = stack, top = 0;
#if defined COUNT && defined PREFETCH
  int32_t predicted = -1;
#endif
  LAND DISPATCH
  OPCODES(AS_HANDLER)
  FORTHSIGHT_SUPERINSTRUCTIONS(AS_FUSED_HANDLER, AS_FUSED_PART)
}
/* clang-format on */

int main(int argc, char** argv) {
  if (argc != 3 TRACED(+1)) {
    fprintf(stderr, "usage: %s PROGRAM SIZE" TRACED(" TRACE") "\n", argv[0]);
    return 2;
  }
  path = argv[1];
  FILE* const file = fopen(path, "r");
  if (file == NULL) return perror(path), 1;
  if (fread(text, 1, sizeof text, file) == sizeof text) {
    fail(1, "the program is too long", "");
  }
  fclose(file);

  compile(atoi(argv[2]));
  TRACED(open_trace(argv[3]));
  fuse();
  run();

#ifdef COUNT
  printf("%" PRIu64 " dispatches, %" PRIu64 " hits\n", dispatches, hits);
#endif
#ifdef TRACE
  if (forthsight_close(&trace) != FORTHSIGHT_OK) {
    fprintf(stderr, "%s\n", trace.message);
    return 1;
  }
#endif
  return 0;
}
