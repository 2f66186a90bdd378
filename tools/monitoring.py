"""Builds the dashboards with Grafana's SDK, and packs deploy/'s subfolders into ConfigMaps.

Compose mounts those folders, but `kubectl apply -f` cannot read them.
"""

from pathlib import Path
from string import ascii_uppercase
from textwrap import indent

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, DashboardLinkType

from tools.dashboards import DASHBOARDS, Chart, Tile

DEPLOY = Path(__file__).parent.parent / "deploy"
_SOURCE = options.DataSourceRef(type_val="prometheus", uid="prometheus")
_PACKED = ("prometheus/kubernetes.yaml", "rules/*", "grafana/*", "dashboards/*")
_CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s-files, namespace: sparring}\ndata:\n"


def _tile(tile: Tile) -> stat.Panel:
    return (
        stat.Panel()
        .span(4)
        .height(4)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .text_mode(options.BigValueTextMode.NAME if tile.shows_legend else options.BigValueTextMode.VALUE)
        .color_mode(options.BigValueColorMode.NONE)
        .graph_mode(options.BigValueGraphMode.NONE)
    )


def _curves(chart: Chart) -> timeseries.Panel:
    several = len(chart.queries) > 1 or "{{" in next(iter(chart.queries))
    panel = (
        timeseries.Panel()
        .span(8)
        .height(8)
        .legend(common.VizLegendOptions().show_legend(several).placement(options.LegendPlacement.BOTTOM))
        .tooltip(common.VizTooltipOptions().mode(options.TooltipDisplayMode.MULTI))
        .show_points(options.VisibilityMode.NEVER)
    )
    return panel.min(0).max(chart.top) if chart.top else panel


def _dashboard(name: str, charts: list[Chart]) -> str:
    others = dashboard.DashboardLink("Sparring").type(DashboardLinkType.DASHBOARDS).tags(["sparring"])
    page = (
        dashboard.Dashboard(f"Sparring: {name}")
        .uid(f"sparring-{name}")
        .tags(["sparring"])
        .link(others.keep_time(True))
        .time("now-30m", "now")
        .refresh("10s")
        .tooltip(DashboardCursorSync.CROSSHAIR)
    )
    for number, chart in enumerate(charts, 1):
        panel = _tile(chart) if isinstance(chart, Tile) else _curves(chart)
        panel.id(number).title(chart.title).description(chart.about).datasource(_SOURCE)
        panel.unit(chart.unit).no_value(chart.when_empty)
        for letter, (legend, expression) in zip(ascii_uppercase, chart.queries.items(), strict=False):
            query = prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
            panel.with_target(query.instant() if isinstance(chart, Tile) else query.range())
        page.with_panel(panel)
    return JSONEncoder(sort_keys=True, indent=1).encode(page.build()) + "\n"


def render() -> dict[Path, str]:
    """Each generated file's text."""
    files = {DEPLOY / f"dashboards/{name}.json": _dashboard(name, each) for name, each in DASHBOARDS.items()}
    maps = []
    for pattern in _PACKED:
        folder = pattern.partition("/")[0]
        text = _CONFIG_MAP % folder
        for path in sorted({*DEPLOY.glob(pattern), *(path for path in files if path.match(pattern))}):
            text += f"  {path.name}: |\n" + indent(files.get(path) or path.read_text(), "    ")
        maps.append(text)
    header = "# Written by `make generate` from the subfolders. Edit those, and tools/dashboards.py.\n"
    return files | {DEPLOY / "40-monitoring-files.yaml": header + "---\n".join(maps)}


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text)
