// The CSS that every page embeds, for light and dark screens, phones and print.
#include "render/html/page.hpp"

namespace gpubench::html {

// The series' colours are Okabe and Ito's, lightened for the dark page, and the heat map's are from
// viridis. Both sets stay distinct under the common kinds of colour blindness. Printing always uses
// the light colours.
std::string_view style_sheet() {
  return R"(
:root { color-scheme: light dark; --page: #fff; --panel: #f4f5f7; --ink: #1b1f24; --faint: #59636e; --grid: #e4e7eb;
  --axis: #9aa3ad; --good: #00714f; --warning: #8a5a00; --bad: #c03400;
  --c0: #0072b2; --c1: #e69f00; --c2: #009e73; --c3: #cc79a7; --c4: #6b7280; --c5: #56b4e9; --c6: #d55e00; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #12161b; --panel: #1c222a; --ink: #e6e9ed; --faint: #9ba5b1; --grid: #29313a;
    --axis: #5f6a76; --good: #4cc9a0; --warning: #e8b74e; --bad: #ff8c61;
    --c0: #3d9be0; --c1: #f0b02a; --c2: #22bd90; --c3: #e095bf; --c4: #a3abb6; --c5: #a5dcfa; --c6: #f07830; }
}
* { box-sizing: border-box; }
body { max-width: 1080px; margin: 0 auto; padding: 28px 24px 48px; background: var(--page); color: var(--ink);
  font: 15px/1.5 "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif; overflow-wrap: anywhere; }
h1, h2 { margin: 0 0 4px; font-size: 26px; line-height: 1.25; }
h3 { margin: 24px 0 4px; font-size: 18px; }
h4, figcaption { margin: 0 0 4px; font-size: 15px; font-weight: 600; }
p { margin: 0 0 8px; }
ul { margin: 0; padding: 0; list-style: none; }
ul + ul { margin-top: 8px; }
a { color: var(--c0); }
article + article, nav + article { margin-top: 48px; padding-top: 32px; border-top: 2px solid var(--axis); }
header li { color: var(--faint); font-size: 14px; }
pre { margin: 8px 0; padding: 10px 14px; border-radius: 6px; background: var(--panel); white-space: pre-wrap;
  font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
.strong { font-weight: 600; }
.faint { color: var(--faint); }
.good { color: var(--good); }
.warning { color: var(--warning); }
.bad { color: var(--bad); font-weight: 600; }

.findings { margin: 16px 0; }
.findings li, summary { margin: 0 0 6px; padding: 1px 0 1px 12px; border-left: 3px solid var(--grid); }
.findings .strong { border-color: var(--c0); font-weight: 400; }
.findings .bad, .findings .warning, .findings .good { border-color: currentColor; }
summary { color: var(--faint); cursor: pointer; }

.table { margin: 14px 0; min-width: 0; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 18px 3px 0; border-bottom: 1px solid var(--grid); text-align: left; white-space: nowrap; }
th { border-color: var(--axis); color: var(--faint); font-weight: 600; }
th:last-child, td:last-child { padding-right: 0; }
tbody tr:hover { background: var(--panel); }
.meter { height: .7em; background: var(--axis); print-color-adjust: exact; }
.right { text-align: right; }
.columns .facts table { width: 100%; }
.facts th, .facts td { min-width: 6.5em; white-space: normal; vertical-align: top; }
.facts td:first-child { overflow-wrap: normal; }
.table ~ ul { font-size: 13.5px; }

.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 44px; align-items: start; }
.wide { grid-column: 1 / -1; }
figure { min-width: 0; margin: 12px 0 8px; }
figure > svg { display: block; width: 100%; }
figure p { margin: 4px 0 0; font-size: 13px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 12px; margin-bottom: 6px; font-size: 13px; }
.legend svg { width: 12px; height: 12px; margin-right: 4px; vertical-align: -1px; }
.c0 { color: var(--c0); } .c1 { color: var(--c1); } .c2 { color: var(--c2); } .c3 { color: var(--c3); }
.c4 { color: var(--c4); } .c5 { color: var(--c5); } .c6 { color: var(--c6); } .neutral { color: var(--faint); }
text { font-size: 12px; fill: currentColor; stroke: var(--page); stroke-width: 3px; stroke-linejoin: round;
  paint-order: stroke; pointer-events: none; text-rendering: geometricPrecision; }
text.bad { font-weight: 400; }
text.group { font-style: italic; }
.exponent { font-size: 9px; }
polyline { fill: none; stroke-linejoin: round; }
.grid { stroke: var(--grid); stroke-width: .8; }
.axis { stroke: var(--axis); }
.rule { stroke: var(--faint); stroke-width: .9; stroke-dasharray: 4 3; pointer-events: none; }
.series { stroke: currentColor; stroke-width: 1.6; }
.leader { stroke: var(--axis); stroke-width: .8; stroke-dasharray: 1 3; }
.band { fill: var(--axis); opacity: .18; }
.guide { stroke: var(--axis); stroke-width: 6; opacity: .4; }
rect.guide { fill: var(--axis); stroke: none; }
.whisker { stroke: currentColor; stroke-width: 1.2; }
.marker { fill: currentColor; stroke: var(--page); stroke-width: .6; }
.dense { stroke: none; }
.marker:hover { stroke: var(--ink); stroke-width: 1.5; }
.bar { fill: currentColor; }
.box { fill: currentColor; opacity: .35; }
.hover { fill: var(--ink); opacity: 0; }
.hover:hover { opacity: .06; }
.ring, .best, .tied { fill: none; stroke: var(--ink); stroke-width: 1.2; pointer-events: none; }
.best { stroke: #000; stroke-width: 2.4; }
.tied { stroke: #000; stroke-dasharray: 2 2; }
rect.cell { fill: var(--shade); stroke: var(--shade); stroke-width: .3; }
text.cell { fill: #111; stroke: none; }
text.h4, text.h5, text.h6 { fill: #fff; }
text.untimed { fill: var(--ink); }
.h0 { --shade: #fde725; } .h1 { --shade: #addc30; } .h2 { --shade: #5ec962; } .h3 { --shade: #28ae80; }
.h4 { --shade: #26828e; } .h5 { --shade: #3b528b; } .h6 { --shade: #471f6e; } .untimed { --shade: var(--grid); }

@media screen and (max-width: 760px) {
  body { padding: 16px 12px 32px; }
  h1, h2 { font-size: 21px; }
  .columns { grid-template-columns: minmax(0, 520px); }
  table { font-size: 12px; }
  th, td { padding-right: 8px; }
}
@page { margin: 14mm; }
@media print {
  :root { color-scheme: light; }
  body { max-width: none; padding: 0; font-size: 10pt; }
  h4, figcaption { font-size: 9.5pt; }
  table, .legend, figure p, .table ~ ul { font-size: 7.5pt; }
  th, td { padding: 1px 9px 1px 0; white-space: normal; }
  .scroll { overflow: visible; }
  .columns { column-gap: 20px; }
  figure, tr, .facts, .lone { break-inside: avoid; }
  h2, h3, h4, h3 + p { break-after: avoid; }
}
)";
}

}  // namespace gpubench::html
