// Every replica reports a gauge for the whole platform and a counter for itself alone. So a query takes the `max` of
// a gauge over replicas before it adds anything up, and the `sum` of a counter.

import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder, PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as table from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

export const DATASOURCE = { type: "prometheus", uid: "${datasource}" };

interface Panel {
  readonly title: string;
  readonly description: string;
  readonly unit: "s" | "short" | "ops" | "reqps" | "bytes" | "percentunit";
  readonly query: string;
}

/* eslint-disable @typescript-eslint/no-deprecated -- only the newest Grafana can load its successor, dashboardv2 */
export function board(name: string, description: string): dashboard.DashboardBuilder {
  return new dashboard.DashboardBuilder(`Shelfsync ${name}`)
    .uid(`shelfsync-${name}`)
    .description(description)
    .tags(["shelfsync"])
    .readonly()
    .refresh("30s")
    .time({ from: "now-3h", to: "now" })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder("Shelfsync")
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags(["shelfsync"])
        .keepTime(true),
    )
    .withVariable(
      new dashboard.DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"),
    );
}
/* eslint-enable @typescript-eslint/no-deprecated */

export const row = (title: string): dashboard.RowBuilder => new dashboard.RowBuilder(title);

/** One figure, which turns red at `redFrom`. */
export function figure({ title, description, unit, query }: Panel, redFrom: number): stat.PanelBuilder {
  const steps = [
    { value: null, color: "green" },
    { value: redFrom, color: "red" },
  ];
  return new stat.PanelBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .datasource(DATASOURCE)
    .span(4)
    .height(4)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps))
    .withTarget(new DataqueryBuilder().refId("A").expr(query).instant());
}

/** A line for each combination of the labels. */
export function graph(
  { title, description, unit, query }: Panel,
  ...labels: string[]
): timeseries.PanelBuilder {
  const legend = labels.map((label) => `{{${label}}}`).join(" ") || title;
  return new timeseries.PanelBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .min(0)
    .datasource(DATASOURCE)
    .span(8)
    .height(8)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .withTarget(new DataqueryBuilder().refId("A").expr(query).legendFormat(legend).range());
}

/** The present values, highest first. */
export function ranking({ title, description, unit, query }: Panel): table.PanelBuilder {
  return new table.PanelBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .noValue("None")
    .datasource(DATASOURCE)
    .span(12)
    .height(9)
    .withTransformation({ id: "organize", options: { excludeByName: { Time: true } } })
    .sortBy([new common.TableSortByFieldStateBuilder().displayName("Value").desc(true)])
    .withTarget(new DataqueryBuilder().refId("A").expr(query).format(PromQueryFormat.Table).instant());
}

export function rate(counter: string, by: string): string {
  return `sum by (${by}) (rate(${counter}[$__rate_interval]))`;
}

export function quantile(share: number, buckets: string, by: string): string {
  return `histogram_quantile(${share}, ${rate(buckets, `le, ${by}`)})`;
}
