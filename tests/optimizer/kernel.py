"""Writes CUDA functions that are aimed at the optimiser, and are free of races and of undefined behaviour."""

from tests.dice import Dice

BLOCKS = 3
SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
SHAPES = [
    (32, 1),
    (64, 1),
    (128, 1),
    (256, 1),
    (96, 1),
    (40, 1),
    (77, 1),
    (9, 1),
    (16, 4),
    (8, 8),
    (32, 3),
    (12, 5),
]
COUNTS = [0, 1, 31, 32, 33, 64, 100, 128, 129, 200, 255, 256, 384, 417, 512, 700]
LONGEST = max(COUNTS)


class Function:
    """`a`, `b` and `c` carry values from one statement to the next. Each stores to its own region."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = dice = Dice(seed)
        self.width, self.height = dice.pick(SHAPES)
        self.threads = self.width * self.height
        self.size = 0
        kinds = [self.strided, self.counted, self.structure, self.structure, self.local, self.division]
        kinds += [self.lookup, self.strided, self.strided]
        if dice.chance(50):
            kinds += [self.tile, self.rounds, self.rounds, self.shared_structure, self.shared_structure]
        self.statements = [dice.pick(kinds)() for _ in range(1 + dice.below(3))]
        self.statements.append(f"{self.region('u32', 1)}[g] = a + 3 * b + 5 * c;")
        if dice.chance(30):
            self.statements.append(self.sum())

    def text(self) -> str:
        return "\n".join(
            [
                f"__host__ __device__ __forceinline__ void body_{self.seed}(Thread self) {{",
                "const u32 t = self.number, lane = self.lane, *in = (const u32 *)self.in;",
                "const u32 g = self.block * self.count + t; const int n = self.n, m = self.m;",
                "u32 a = in[g], b = t, c = 1;",
                *self.statements,
                "}",
            ]
        )

    def comparisons(self) -> list[str]:
        dice = Dice(f"sizes {self.seed}")
        start = f"compare<body_{self.seed}>({self.seed}, {self.width}, {self.height}, {self.size // 4}"
        return [f"{start}, {dice.pick(COUNTS)}, {1 + dice.below(9)})" for _ in range(4)]

    def region(self, kind: str, each: int) -> str:
        start = self.size
        self.size += (SIZES[kind] * each * self.threads * BLOCKS + 15) // 16 * 16
        return f"(({kind} *)(self.out + {start}))"

    def condition(self) -> str:
        choices = [
            "(int)g < n",
            "t & 1",
            "a & 8",
            "lane < 20",
            "lane >= 5",
            "t % 7",
            "t < 8",
            "m > 3",
            "a % 29",
        ]
        return self.dice.pick([*choices, "self.x != 0", "lane == 31", *["true"] * 6])

    def unroll(self) -> str:
        return self.dice.pick(["", "", "", *(f'_Pragma("unroll {count}")' for count in (1, 2, 3, 4, 8))])

    def of_counter(self) -> str:
        """Something that a wrong range of `i` would fold."""
        edge = self.dice.pick([*COUNTS, 7, 8, 63, 95, 96, 127, -1, -32]) + self.dice.below(3) - 1
        forms = ["i < K", "(int)i >= K", "(u32)i > (u32)K", "(int)i < K ? i : K", "(int)i > K ? i : K"]
        forms += ["(int)i / D", "(int)i % D", "(u32)i % D", "(int)i >> 5", "(u32)i >> 5", "(u64)i >> 31"]
        return "(u32)({})".format(
            self.dice.pick(forms).replace("K", f"({edge})").replace("D", str(abs(edge) + 1))
        )

    def sum(self) -> str:
        place = self.dice.pick(["0", "a % 16", "t % 16", "self.block"])
        wide = self.dice.chance(30)
        call = f"(u64 *)self.sums + 16 + {place}, (u64)a << 9" if wide else f"self.sums + {place}, a"
        return f"if ({self.condition()}) add_to({call});"

    def strided(self) -> str:
        """nvcc unrolls it behind a prologue whose trips differ between lanes."""
        dice = self.dice
        kind = dice.pick(["int", "int", "u32", "long long", "u64"])
        start, step = dice.pick(
            [
                ("t", "self.count"),
                ("t", self.threads),
                ("lane", 32),
                ("t % 32", 32),
                ("t % 8", 8),
                ("a % 4", 4),
            ]
        )
        bound = dice.pick(
            ["n", "n", "n - m + 9", str(dice.pick(COUNTS)), "(n + t) / 2", "(in[t / 32] & 511)"]
        )
        body = [f"a = a * 3 + in[{dice.word('i i i+t/32*n 2*i+1 i*m 800-i i+b%2')}];"]
        if start == "t":
            each = (LONGEST + 9) // self.threads + 2
            body.append(f"{self.region('u32', each)}[self.block * {each * self.threads} + i] += a;")
        extras = [
            f"b += {self.of_counter()};",
            self.sum(),
            "if (a % 64 == 0) break;",
            "if (a & 4) c += in[i + 3];",
        ]
        body += [extra for extra in extras if dice.chance(20)]
        if dice.chance(20):
            body.append("for (int j = 0; j < m; j++) c = c * 5 + in[i + j * 32];")
        loop = (
            f"{{ {kind} i = {start}; {self.unroll()}"
            f" for (; i {dice.word('< < <=')} ({kind})({bound}); i += {step})"
            f" {{ {' '.join(body)} }} {'c += i;' if dice.chance(40) else ''} }}"
        )
        return dice.pick([f"if ({self.condition()}) ", "for (int k = 0; k < m % 4; k++) "]) + loop

    def counted(self) -> str:
        """Its bounds have small ranges, which may lie where signed or unsigned numbers wrap."""
        dice = self.dice
        step = dice.pick([1, 1, 2, 3, 8, 32, 33])
        kind, base = dice.pick(
            [("int", 0), ("int", 0), ("int", -70), ("u32", 40), ("u32", 2**31 - 60), ("int", 2**31 - 600)]
        )
        low = f"({kind})({base} + (int)({dice.word('0 t lane t%8 t/32 c%4 m&3')}))"
        high = f"({kind})({base} + (int)({dice.word('64 96 100 127 256 t+32 lane*3 n&127 b%64')}))"
        head = dice.pick(
            [
                f"i = {low}; i {dice.word('< <=')} {high}; i += {step}",
                f"i = {high}; i {dice.word('> >=')} {low}; i -= {step}",
                f"i = {low}; i != {low} + {step * dice.below(9)}; i += {step}",
            ]
        )
        body = (
            f"a = a * 3 + {self.of_counter()} + in[(u32)i - {base % 2**32}u + 64]; b ^= {self.of_counter()};"
        )
        skip = dice.pick(["", "", "if (a & 2) continue;", "if (a % 16 == 0) break;"])
        return f"{{ {kind} i; {self.unroll()} for ({head}) {{ {skip} {body} }} c += {self.of_counter()}; }}"

    def fields(self, kind: str, count: int, place: str, stores: int) -> str:
        """Accesses to neighbouring elements, in any order, some twice, and some to single bytes of them."""
        dice = self.dice
        order = list(range(count)) + [dice.below(count) for _ in range(dice.pick([0, 0, 2, count]))]
        if dice.chance(40):
            order.sort(key=lambda _: dice.below(100))
        lines = []
        for field in order:
            element = place.replace("#", str(field))
            if dice.chance(6):
                element = f"((u8 *)&{element})[{dice.below(SIZES[kind])}]"
            if not dice.chance(stores):
                lines.append(f"{{ u64 v = {element}; a = a * 3 + (u32)v; b ^= v >> 32; }}")
            elif dice.chance(95):
                lines.append(f"{element} {dice.word('= = = +=')} a * {dice.bits(40) | 1}ull + {field};")
        return " ".join(lines)

    def structure(self) -> str:
        dice, total = self.dice, self.threads * BLOCKS
        kind, count = dice.word("u8 u16 u32 u32 u64"), 2 + dice.below(8)
        stride = count + dice.pick([0, 0, 0, 1, 3])
        own = dice.pick(["g", "(int)g", "(u64)g", f"({total - 1} - g)", f"((g * 101 + m) % {total})"])
        last = 2**17 // SIZES[kind] - count
        source = dice.pick([own, own, "(c + a) % 512", "g / 2", "g / 8", "self.block", "g * m % 1024"])
        start = dice.pick([f"{source} * {stride}", f"{last} - {source} * {stride}", source])
        loads = self.fields(kind, count, f"((const {kind} *)self.in)[s + #]", 0)
        place = f"{self.region(kind, stride)}[{own} * {stride} + #]"
        changes = self.fields(kind, count, place, dice.pick([100, 100, 50]))
        return f"if ({self.condition()}) {{ auto s = {start}; {loads} {changes} }}"

    def shared_structure(self) -> str:
        dice = self.dice
        kind, count = dice.word("u8 u16 u32 u32 u64"), 2 + dice.below(8)
        stride = count + dice.pick([0, 0, 1, 3])
        place = f"(({kind} *)self.shared)[WHO * {stride} + #]"
        own = place.replace("WHO", dice.pick(["t", f"({self.threads - 1} - t)"]))
        other = place.replace("WHO", dice.word("t (t/2) (t/8) (c%self.count) ((t+1)%self.count) m%8"))
        fill = " ".join(f"{own.replace('#', str(field))} = a + b * {field};" for field in range(count))
        return (
            f"{fill} barrier(); if ({self.condition()}) {{ {self.fields(kind, count, own, 70)} }} barrier();"
            f" if ({self.condition()}) {{ {self.fields(kind, count, other, 0)} }} barrier();"
        )

    def tile(self) -> str:
        """More sums than a CPU has registers."""
        dice, whole = self.dice, '_Pragma("unroll")'
        rows, columns, depth = dice.pick([2, 4, 6]), dice.pick([3, 4, 8]), dice.pick([2, 4])
        steps, depth = dice.pick([(whole, depth), ('_Pragma("unroll 1")', dice.pick([3, 4, 30, 64]))])
        each = f"{whole} for (int r = 0; r < {rows}; r++) {whole} for (int s = 0; s < {columns}; s++)"
        return (
            f"{{ float sums[{rows}][{columns}] = {{}}, *tile = (float *)self.shared;"
            " for (int k = 0; k < m; k++) {"
            " for (u32 i = t; i < 512; i += self.count) tile[i] = in[k * n + i] % 16;"
            f" barrier(); {steps} for (int d = 0; d < {depth}; d++) {each}"
            f" sums[r][s] += tile[d % 4 * 64 + t / 8 % 8 * {rows} + r]"
            f" * tile[256 + d % 4 * 64 + t % 8 * {columns} + s];"
            f" barrier(); }} {each}"
            f" {self.region('u32', rows * columns)}[(g * {rows} + r) * {columns} + s] = sums[r][s]; }}"
        )

    def rounds(self) -> str:
        """Values that live across barriers, and from one trip to the next."""
        dice = self.dice
        steps = [
            "a = a * 3 + b;",
            "b += c ^ k;",
            "c = c * 5 + a;",
            "{ u32 old = a; a = b; b = old + 1; }",
            "c = a;",
        ]
        steps += [f"if ({self.condition()}) b = b * 7 + in[a % 64];", "barrier();", "if (m & 1) barrier();"]
        steps += ["for (u32 j = 0; j < (a & 3); j++) c += in[j + t];", "if (k == 5) break;"]
        steps += [
            "for (int j = 0; j < (m & 3); j++) { b = b * 3 + c; barrier(); }",
            "if (k == n % 4) continue;",
        ]
        if dice.chance(40):
            arms = [
                f"{{ {dice.pick(steps[:5])} lone_barrier<{arm}>(); {dice.pick(steps[:5])} }}"
                for arm in (0, 1)
            ]
            steps += [f"if (k < {dice.below(3)} || {self.condition()}) {arms[0]} else {arms[1]}"] * 8
        partner = dice.word("(t+1)%self.count self.count-1-t b%self.count 0 t/2")
        exchange = (
            f"((u32 *)self.shared)[t] = {dice.word('a b c')}; barrier(); {dice.pick(steps[:7])}"
            f" {dice.word('a b c')} += ((u32 *)self.shared)[{partner}]; barrier();"
        )
        body = [dice.pick(steps) for _ in range(2 + dice.below(5))]
        body.insert(dice.below(len(body) + 1), exchange)
        return f"{self.unroll()} for (int k = 0; k < {dice.word('m m 3 n%8')}; k++) {{ {' '.join(body)} }}"

    def local(self) -> str:
        kind, length = self.dice.word("u8 u16 u32 u64"), self.dice.pick([5, 16, 40])
        return (
            f"{{ {kind} own[{length}]; for (int i = 0; i < {length}; i++) own[i] = a + i * lane;"
            f" if ({self.condition()}) own[{self.dice.word('a t m')} % {length}] = b;"
            f" for (int i = 0; i < m; i++) a += own[({self.dice.word('a t n')} + i) % {length}]; }}"
        )

    def division(self) -> str:
        dice = self.dice
        kind = dice.word("int u32 short u16")
        divisor = dice.pick(["m", "n + 1", "-m - 1", "in[m] >> n % 31 | 2", "self.block + 1"])
        number = dice.pick(["a", "g", "~t", f"a / (u32)({divisor}) * (u32)({divisor}) - (t & 1)"])
        return (
            f"if (({kind})({divisor}) != -1) b += ({kind})({number}) {dice.word('/ %')} ({kind})({divisor});"
        )

    def lookup(self) -> str:
        """A small table in global or shared memory, with indices whose range is known."""
        dice = self.dice
        kind, length = dice.word("u8 u16 u32 u32 u64"), dice.pick([2, 4, 7, 8, 16, 17, 32, 33, 64, 128, 256])
        start = dice.pick(["0", "m", "self.block * 9", "t / 32", str(2**17 // SIZES[kind] - length)])
        index = dice.pick(
            [f"a % {length}", f"(a >> 9) % {length}", f"(b ^ t) % {length}", f"{length - 1} - a % {length}"]
        )
        table = f"((const {kind} *)self.in + {start})"
        if dice.chance(50):
            return f"for (int k = 0; k < m; k++) if ({self.condition()}) a = a * 3 + {table}[{index}];"
        return (
            f"for (u32 i = t; i < {length}; i += self.count) (({kind} *)self.shared)[i] = {table}[i];"
            f" barrier(); if ({self.condition()}) a = a * 3 + (({kind} *)self.shared)[{index}]; barrier();"
        )
