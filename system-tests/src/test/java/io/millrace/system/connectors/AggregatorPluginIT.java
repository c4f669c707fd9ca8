package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Aggregator;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.PluginJar;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The aggregator of the manual. Each command is a process that finds it by itself. */
class AggregatorPluginIT {
  private static final String JOB =
      """
      {"type": "index_parallel", "spec": {
        "ioConfig": {"inputSource": {"type": "inline", "data": "%s"}, "inputFormat": {"type": "csv", "columns": ["ts", "site", "gate"]}, "appendToExisting": true},
        "dataSchema": {"dataSource": "gauges", "timestampSpec": {"column": "ts"}, "dimensionsSpec": {"dimensions": ["site"]},
          "granularitySpec": {"queryGranularity": "day"},
          "metricsSpec": [{"type": "smallSet", "name": "gates", "fieldName": "gate", "below": 10}]}}}""";

  @TempDir Path folder;

  @Test
  void itIsRolledUpCompactedAndQueriedAndIsNamedWhereItIsMissing() throws IOException {
    String code =
        StringUtils.substringBetween(
            StringUtils.substringAfter(
                Files.readString(Checkout.ROOT.resolve("docs/plugins.md")), "## An aggregator"),
            "```java",
            "```");
    Map<String, String> plugin =
        Map.of(
            "MILLRACE_PLUGINS_DIR",
            PluginJar.of(folder, Aggregator.class, "SmallSet", code).toString());
    String sql = "SELECT site, gates.estimate::INT AS gates FROM gauges";
    for (String spec :
        List.of(
            JOB.formatted(lines(1, 2, 2, 50).repeat(300)),
            JOB.formatted(lines(2, 3)),
            "{\"type\": \"compact\", \"dataSource\": \"gauges\", \"interval\": \"2024/2025\"}")) {
      Ran run =
          Ran.with(plugin, folder, "run", Files.writeString(folder.resolve("spec.json"), spec));
      assertThat(run.status()).as(run.err()).isZero();
    }

    assertThat(Ran.with(plugin, folder, "query", sql, "--format", "csv").out())
        .containsExactly("site,gates", "weir,3");
    assertThat(Ran.millrace(folder, "query", sql).err())
        .contains("the column \"gates\" has the unknown aggregator \"smallSet\"");
    assertThat(Ran.millrace(folder, "query", "SELECT site FROM gauges", "--format", "csv").out())
        .containsExactly("site", "weir");
  }

  private static String lines(int... gates) {
    return IntStream.of(gates)
        .mapToObj("2024-03-04,weir,%d\\n"::formatted)
        .collect(Collectors.joining());
  }
}
