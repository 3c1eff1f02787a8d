#pragma once

#include <string_view>

namespace hostside::cli {

inline constexpr std::string_view timeline_style_sheet = R"(
:root { color-scheme: light dark; --mono: ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace;
  --page: #f5f6f8; --paper: #fff; --ink: #1b2028; --faint: #5d6775; --rule: #dde1e7;
  --red: #cf222e; --green: #1a7f4b; --blue: #1f66c7; --amber: #a85f00; --violet: #7d46d6; --teal: #0b7c86; }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1217; --paper: #181c23; --ink: #e4e8ee; --faint: #98a2b0; --rule: #2f3641;
  --red: #ff7078; --green: #57c98b; --blue: #6aaaff; --amber: #eeb04f; --violet: #bb97ff; --teal: #4cc8d3; } }
* { box-sizing: border-box; margin: 0; }
body { max-width: 1500px; margin: auto; padding: 20px clamp(6px, 2vw, 28px) 60px; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
code, pre, .place, .rule, .source { font-family: var(--mono); font-size: .88em; }
ul { padding: 0; list-style: none; }
h1 { font-size: clamp(19px, 4vw, 26px); }
h2 { padding: 8px 10px; font-size: 15px; }
.brand { color: var(--green); font-size: 12px; font-weight: 700; letter-spacing: .08em; text-transform: uppercase; }
.subtitle, .notice { color: var(--faint); }
.notice { padding: 0 10px 8px; }
.notice a { color: var(--blue); }
.axis { margin-top: 10px; }
.key { display: flex; flex-wrap: wrap; gap: 3px 18px; margin: 8px 0 16px; color: var(--faint); font-size: 13px; }
.key li { display: flex; align-items: center; gap: 7px; }
.key li > i { position: relative; inset: 0; flex: none; align-self: center; margin: 0; }
.key li > i.arrow { width: 24px; margin-right: 4px; }
.key li > i.bar { height: 16px; }
.key li > i.pending, .key li > i.range { width: 16px; }

/* Tests */
details { margin-bottom: 6px; border: 1px solid var(--rule); border-radius: 8px; background: var(--paper); }
summary { padding: 8px 10px; cursor: pointer; }
.status { margin-right: 8px; color: var(--red); font-size: 12px; font-weight: 700; text-transform: uppercase; }
.status.passed { color: var(--green); }
.status.not_graded, .status.unsupported { color: var(--amber); }
nav { margin-bottom: 8px; color: var(--faint); }
nav .status { display: inline-block; margin: 0 0 2px 6px; padding: 2px 9px; border: 1px solid; border-radius: 5px;
  text-decoration: none; }
.test { scroll-margin-top: 50px; }
.findings { padding: 0 10px 10px; }
.findings li { max-height: 4.4em; overflow: hidden; }
.rule { color: var(--red); font-weight: 700; }
.place { color: var(--blue); }
pre { padding: 8px 10px; border-top: 1px solid var(--rule); white-space: pre-wrap; }
/* --unit is a hundredth of a panel's width. */
.panel { container-type: inline-size; max-width: 980px; border-top: 1px solid var(--rule); background: var(--paper);
  --unit: 1cqw; }
/* Two panels share the rows of one grid. A container cannot do that, so their parent is the container. */
@media (min-width: 1000px) {
  .panels { container-type: inline-size; display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 14px; }
  .panels > .panel { container-type: normal; display: grid; grid-row: 1 / span var(--rows);
    grid-template: subgrid / minmax(0, 1fr); --unit: .49cqw; }
  .panels .drawing { grid-row: 2 / -1; grid-template-rows: subgrid; }
}
main > .panel { border: 1px solid var(--rule); }

/* The view by estimated time */
.time-view { padding: 0 10px 12px; font-size: 13px; }
.time-view > p { margin-bottom: 4px; color: var(--faint); }
.track, .ticks { display: grid; grid-template-columns: min(26 * var(--unit), 112px) 1fr; color: var(--faint); line-height: 20px; }
.track > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.track > div { position: relative; margin-bottom: 2px; background: var(--page); }
.track u { position: absolute; inset-block: 0; min-width: 1px; overflow: hidden; font-size: 11px; text-decoration: none;
  text-indent: 3px; white-space: nowrap; color: var(--ink); box-shadow: inset 1px 0 var(--tone, var(--faint));
  background: color-mix(in srgb, var(--tone, var(--faint)) 38%, var(--paper)); }
.ticks > div { display: flex; grid-column: 2; justify-content: space-between; border-top: 1px solid; }

/* The grid. Arrows leave a row at --high, and those that come back to the host arrive at --low. */
.drawing { position: relative; display: grid; padding: 0 6px 10px 0; font-size: 13px; --high: 15px; --low: 33px;
  --host: clamp(10px, 24 * var(--unit) / var(--hosts), 38px);
  --stream: clamp(10px, (var(--lanes) - var(--host) * var(--hosts)) / var(--streams), min(21 * var(--unit), 96px));
  --lanes: calc(52 * var(--unit)); }
@container (width < 440px) { .drawing { font-size: 11.5px; --lanes: calc(46 * var(--unit)); } }
.heading, .lane { position: sticky; top: 0; z-index: 6; }
.heading { display: flex; align-items: end; margin-right: -6px; padding: 4px 10px; border-bottom: 1px solid var(--faint);
  background: var(--paper); color: var(--faint); }
.lane { container-type: inline-size; display: flex; flex-direction: column; align-items: center; justify-content: end;
  padding: 4px 0; line-height: 1.25; white-space: nowrap; }
.lane small { color: var(--faint); font-size: 10.5px; }
.lane .chip { margin: 0; }
@container (width < 74px) { .lane small, .lane .chip { display: none; } }
@container (width < 32px) { .lane b { font-size: 10px; writing-mode: vertical-rl; } }
.rail { z-index: 1; justify-self: center; width: 2px; background: var(--rule); }
.rail.host { background: color-mix(in srgb, var(--faint) 55%, transparent); }
.stripe { border-bottom: 1px solid color-mix(in srgb, var(--rule) 55%, transparent); }
.stripe.grader, .stripe.fold { background: color-mix(in srgb, var(--page) 75%, transparent); }
.stripe.fold { z-index: 4; border-block: 1px dashed var(--faint); }
.stripe.function { border-top: 1px solid var(--faint); background: var(--page); }
.stripe.difference { border-block: 2px solid var(--blue); background: color-mix(in srgb, var(--blue) 12%, var(--paper)); }
.stripe.red { border-left: 3px solid var(--red); background: color-mix(in srgb, var(--red) 11%, transparent); }

/* Captions */
.caption { z-index: 5; min-height: 30px; padding: 5px 6px 4px 10px; }
.caption.deep { min-height: 42px; }
.caption b { font: 600 .96em var(--mono); }
.caption p > * { margin-right: 6px; }
.caption.grader, .caption.fold, .detail, .source, .stack { color: var(--faint); }
.caption.grader b { font-weight: 400; }
.caption.fold { font-size: .92em; }
.caption.function code { font-size: 1em; font-weight: 700; }
.caption.difference { color: var(--blue); font-weight: 700; scroll-margin-top: 40vh; }
.caption.red b, .caption.red em { color: var(--red); font-weight: 700; }
.source { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.line { color: var(--blue); }
.detail { display: inline-block; font-size: .92em; }
.tag, .chip { display: inline-block; padding: 0 5px; border-radius: 4px; color: var(--tone, var(--faint));
  background: color-mix(in srgb, var(--tone, var(--faint)) 13%, transparent); font-size: 11px; }
.stack { font-size: 11px; }
.stack.same { opacity: .6; }
.stack > .chip { margin: 0 0 0 3px; }
.stack > .chip:last-child { outline: 1px solid; outline-offset: -1px; font-weight: 700; }
.chip.gone { text-decoration: line-through; }
.remarks { z-index: 5; }
.remark { margin: 6px 0 8px 10px; padding: 8px 10px; border: 1px solid var(--red); border-radius: 6px;
  background: color-mix(in srgb, var(--red) 5%, var(--paper)); font-size: 14px; scroll-margin-top: 55vh; }
.remark .note { margin-top: 3px; white-space: pre-wrap; }
.remark .source { padding-left: 14px; }
.why { margin-top: 6px; }

/* What is drawn in the lanes */
.kernel, .c0 { --tone: var(--green); }
.copy, .c1 { --tone: var(--blue); }
.host-function, .marker, .event, .c2 { --tone: var(--violet); }
.memset, .range, .c3 { --tone: var(--teal); }
.waits, .awaited, .blocked, .c4 { --tone: var(--amber); }
.work.grader, .dot.grader { --tone: var(--faint); }
.work.red, .dot.red, .race, .error, .stuck, .blocked.endless { --tone: var(--red); }
.dot, .work { z-index: 3; place-self: start center; }
.dot { width: 10px; height: 10px; margin-top: calc(var(--high) - 5px); border: 2px solid var(--tone, var(--ink));
  border-radius: 50%; background: var(--tone, var(--ink)); }
.dot.access { border-radius: 1px; background: var(--paper); }
.work { container-type: inline-size; width: 88%; height: 22px; margin-top: calc(var(--high) - 11px);
  border: 1.5px solid var(--tone, var(--faint)); border-radius: 5px; color: var(--tone, var(--faint));
  background: color-mix(in srgb, var(--tone, var(--faint)) 14%, var(--paper)); font: 600 10.5px/19px system-ui, sans-serif; }
.work span { display: block; overflow: hidden; padding: 0 2px; text-align: center; text-overflow: ellipsis; white-space: nowrap; }
.work.grader { border-style: dashed; font-weight: 400; }
.work.marker { height: 10px; margin-top: calc(var(--high) - 5px); border: 0;
  background: radial-gradient(circle, var(--tone) 4.5px, transparent 5.5px); }
.work.marker span { margin-top: 8px; font-weight: 400; line-height: 16px; }
@container (width < 34px) { .work span { display: none; } }
.bar { position: absolute; inset: var(--high) 0 calc(-1 * var(--low)); z-index: 1; margin: 0 auto; border-radius: 4px; }
.bar.level { bottom: auto; height: calc(var(--low) - var(--high) + 3px); }
.bar.ends-above { bottom: 0; }
.bar.endless { bottom: 0; mask: linear-gradient(to top, transparent, #000 22px); }
.pending { width: min(46%, 34px); background: color-mix(in srgb, var(--blue) 17%, transparent); }
.blocked { width: 6px; background: var(--tone); }
.in-call { bottom: calc(-1 * var(--high)); width: 6px; background: var(--faint); }
.bar.range { bottom: calc(-1 * var(--high)); width: min(90%, 24px); border-radius: 0;
  background: color-mix(in srgb, var(--tone) 16%, transparent); }
.dot.range { width: min(90%, 24px); height: 2px; margin-top: calc(var(--high) - 1px); border: 0; border-radius: 0; }
.bar.race { width: 0; border-left: 2px dashed var(--tone); }
.arrow { position: absolute; inset: var(--high) var(--short) calc(-1 * var(--high)) 0; z-index: 2;
  color: var(--tone, var(--faint)); --short: 12px; }
.arrow.to-box { --short: calc(var(--stream) * .44 + 6px); }
.arrow.leftward { right: 0; left: var(--short); transform: scaleX(-1); }
.arrow.awaited { bottom: calc(-1 * var(--low)); --short: 10px; }
.arrow.level { bottom: auto; height: 0; margin-top: -1px; border-top: 2px solid; }
.arrow.level.awaited { top: var(--low); }
.key .arrow.level.awaited { top: 0; }
.arrow.level.queues { margin-top: -.5px; border-top-width: 1px; }
.arrow.level.implied, .arrow.level.race { border-top-style: dashed; }
.arrow::after { content: ""; position: absolute; bottom: -4px; left: 100%; border: solid transparent;
  border-width: 4px 0 4px 7px; border-left-color: currentColor; }
.arrow.level::after { bottom: -3.3px; }
.arrow.level.awaited::before { content: ""; position: absolute; top: -4px; left: -3px; border: 3px solid; border-radius: 50%; }
.arrow.race { --short: 0px; }
.arrow.race::after { content: none; }
.arrow svg { position: absolute; width: 100%; height: 100%; overflow: visible; }
.arrow path { fill: none; stroke: currentColor; stroke-width: 2; vector-effect: non-scaling-stroke; }
.implied path { stroke-dasharray: 4 3; stroke-width: 1.5; }
.race path { stroke-dasharray: 6 4; stroke-width: 2.5; }
)";

}  // namespace hostside::cli
