// The occupancy curves, the roofline and the timeline.

/** @typedef {{title: string, ticks: number[], label: (tick: number) => string, scale?: (value: number) => number}} Axis */
/** @typedef {(x: number, y: number) => [number, number]} Place */
/** @typedef {[start: number, length: number, subject: number | string, style?: string]} Span */

const CHART = { width: 360, height: 210, left: 46, right: 344, top: 22, bottom: 174 };

/** @type {(across: Axis, up: Axis, draw: (place: Place) => (Element | false)[]) => Element} */
function chart(across, up, draw) {
  const along = ({ ticks, scale = (value) => value }, value, start, end) => {
    const fraction = (scale(value) - scale(ticks[0])) / (scale(ticks.at(-1)) - scale(ticks[0]));
    return start + Math.min(Math.max(fraction, 0), 1) * (end - start);
  };
  const { width, height, left, right, top, bottom } = CHART;
  const place = (x, y) => [along(across, x, left, right), along(up, y, bottom, top)];
  return shape("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${up.title} by ${across.title}` },
    up.ticks.flatMap((tick) => {
      const y = place(0, tick)[1];
      return [shape("line", { class: "rule", x1: left, x2: right, y1: y, y2: y }),
              shape("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, up.label(tick))];
    }),
    across.ticks.map((tick) => shape("text", { x: place(tick, 0)[0], y: bottom + 15, "text-anchor": "middle" }, across.label(tick))),
    shape("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, across.title),
    shape("text", { x: 0, y: 11 }, up.title),
    draw(place));
}

/** @type {(point: [number, number], style: string, title: string) => Element} */
const dot = ([cx, cy], style, title) =>
  shape("circle", { cx, cy, r: style === "own" ? 5.5 : 3.5, class: style }, shape("title", {}, title));

/** @type {(kernel: any, need: string, title: string, unit: number) => Element} */
function occupancyCurve({ curves, occupancy }, need, title, unit) {
  const points = curves[need];
  const quarters = (most) => range(5).map((quarter) => (most * quarter) / 4);
  const across = { title, ticks: quarters(points.at(-1)[0]), label: (tick) => count(Math.round(tick / unit)) };
  const up = { title: "resident warps", ticks: quarters(occupancy.max_warps), label: count };
  return chart(across, up, (place) => [
    shape("path", { class: "curve", d: points.map((point, index) => {
      const [x, y] = place(...point);
      return index ? `H${x}V${y}` : `M${x},${y}`;
    }).join("") }),
    dot(place(occupancy[need], occupancy.warps), "own", `${count(occupancy[need])}: ${counted(occupancy.warps, "warp")}`),
  ]);
}

/** In operations per nanosecond. @type {(kernel: any) => number} */
const floatRate = ({ operations, estimates }) =>
  (operations.f16 + operations.f32 + operations.f64 + operations.matrix) / estimates.nanoseconds;

/** @type {(profile: any, kernel: any) => Element[]} */
function roofline({ bandwidth, kernels }, kernel) {
  const { ridge, intensity } = kernel.estimates;
  const decades = (first, last) => range(last - first + 1).map((step) => 10 ** (first + step));
  const label = (tick) => (tick < 1000 ? String(+tick.toPrecision(1)) : `${tick / 1000}k`);
  const across = { title: "float operations per DRAM byte", ticks: decades(-2, 4), label, scale: Math.log10 };
  const up = { title: "GFLOP/s, estimated", ticks: decades(0, Math.ceil(Math.log10(ridge * bandwidth))), label, scale: Math.log10 };
  const roof = [[0.01, 0.01 * bandwidth], [ridge, ridge * bandwidth], [1e4, ridge * bandwidth]];
  // A kernel may end before L2 has written its bytes, but it cannot keep that pace up.
  const position = (shown) => [shown.estimates.intensity, Math.min(floatRate(shown), shown.estimates.intensity * bandwidth)];
  const picture = chart(across, up, (place) => [
    shape("polyline", { class: "curve", points: roof.map((point) => place(...point)).join(" ") }),
    ...[...kernels.filter((other) => other !== kernel), kernel].map((shown) =>
      floatRate(shown) > 0 && dot(place(...position(shown)), shown === kernel ? "own" : "other", shown.name)),
  ]);
  const text = floatRate(kernel) ? `~${threeDigits(intensity)} operations per byte, and the ridge is at ${threeDigits(ridge)}.`
                                 : "This kernel has no float operations, so it has no dot.";
  return [picture, remark(text)];
}

/** Leaves out spans that would be hidden behind the one before.
 * @type {(profile: any, spans: Span[], end: number, pixels: number, choose: (index: number) => void) => Element} */
function track({ kernels }, spans, end, pixels, choose) {
  let covered = -Infinity;
  const shown = spans.filter(([start, length]) => start + length > covered && (covered = start + length + (2 * end) / pixels));
  return element("div", { class: "track" }, shown.map(([start, length, subject, style]) => {
    const name = style ? subject : kernels[subject].name;
    const title = style === "mark" ? name : `${name}: ${style === "call" ? "at least " : "~"}${time(length)}`;
    const attributes = { title, style: `left: ${(100 * start) / end}%; width: ${(100 * length) / end}%` };
    return typeof subject === "number" ? element("button", { ...attributes, click: () => choose(subject) }, name)
                                       : element("div", { ...attributes, class: style }, name);
  }));
}

/** @type {(profile: any, choose: (index: number) => void) => Element} */
function timeline(profile, choose) {
  const streams = Object.entries(profile.timeline.streams);
  const end = streams.flatMap(([, spans]) => spans).reduce((latest, [start, length]) => Math.max(latest, start + length), 1);
  const view = element("div", { class: "scroll" });
  const draw = (zoom) => {
    const ticks = 4 * zoom;
    const position = view.scrollLeft / view.scrollWidth || 0;
    view.replaceChildren(element("div", { style: `width: ${100 * zoom}%` },
      streams.flatMap(([name, spans]) => [element("div", { class: "stream faint" }, name), track(profile, spans, end, 1400 * zoom, choose)]),
      element("div", { class: "ticks faint" }, range(ticks).map((tick) => element("span", {}, time((end * tick) / ticks))))));
    view.scrollLeft = position * view.scrollWidth;
  };
  draw(1);
  const slider = element("input", { type: "range", min: 0, max: 7, value: 0, input: (event) => draw(2 ** event.target.value) });
  const omitted = profile.timeline.omitted;
  return element("section", { class: "card", id: "timeline" },
    element("label", {}, "Zoom", slider), view,
    remark(`~${time(end)} in all, if the host took no time. Blue is a kernel, green a transfer, and striped a transfer from or to pageable memory.`),
    profile.library_calls.length > 0 && remark("Violet is a library's call, as long as its roofline bound."),
    profile.ranges.length > 0 && remark("Grey is a range, as long as the work that was submitted in it. A red line is a mark."),
    omitted > 0 && remark(`The timeline is full: it leaves out ${count(omitted)} kernels, calls, transfers and ranges.`));
}

