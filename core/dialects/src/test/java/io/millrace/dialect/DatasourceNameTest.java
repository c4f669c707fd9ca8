package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatasourceNameTest {
  private static final Path BASE = Path.of("/");

  @ParameterizedTest
  @CsvSource({"hour,n,174,174", "hour,ü,87,174", "all,n,163,163"})
  void aNameMustLeaveRoomInDruidsSegmentIds(
      String granularity, String letter, int most, int bytes) {
    String longest = letter.repeat(most);

    assertThat(CompiledSpec.read(spec(longest, granularity), BASE).pipeline().datasource())
        .isEqualTo(longest);
    assertThatThrownBy(() -> CompiledSpec.read(spec(longest + "n", granularity), BASE))
        .hasMessageContaining("dataSource: a name has at most " + bytes + " bytes");
  }

  @Test
  void aStoredSpecWithALongerNameStillRuns() {
    String name = "n".repeat(200);

    assertThat(CompiledSpec.stored(spec(name, "hour"), BASE, Plugins.BUILT_IN).datasource())
        .isEqualTo(name);
    assertThat(MaintenanceSpec.read(compact(name, "day"), warning -> {})).isPresent();
  }

  @Test
  void compactionMayNotMakeTheIdsTooLong() {
    assertThatThrownBy(() -> MaintenanceSpec.read(compact("n".repeat(164), "all"), warning -> {}))
        .hasMessageContaining("at most 163 bytes");
  }

  private static String compact(String name, String granularity) {
    return """
        {"type": "compact", "dataSource": "%s", "interval": "2025/2026", "segmentGranularity": "%s"}"""
        .formatted(name, granularity);
  }

  private static String spec(String name, String granularity) {
    return """
        {"type": "index_parallel", "spec": {
          "dataSchema": {"dataSource": "%s", "timestampSpec": {"column": "ts"},
            "dimensionsSpec": {"dimensions": ["site"]}, "granularitySpec": {"segmentGranularity": "%s"}},
          "ioConfig": {"inputSource": {"type": "inline", "data": "{}"}, "inputFormat": {"type": "json"}}}}"""
        .formatted(name, granularity);
  }
}
