package io.millrace.writer.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.protocol.RealtimeServer;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AliasesTest {
  private final OpenHour hour;
  private List<RealtimeServer> servers = List.of();
  private Instant now = Instant.EPOCH;
  private final Aliases aliases = new Aliases(() -> servers, () -> now);

  AliasesTest(@TempDir Path folder) {
    hour = new OpenHour(folder);
  }

  @Test
  void aNewVersionWaitsForEveryAnnouncedServerOfItsDatasource() {
    servers = List.of(server(true, OpenHour.NAME, 0));
    assertThat(aliases.unannounced(hour.catalog)).isEmpty();

    String version = hour.replace("core");
    servers = List.of(server(true, OpenHour.NAME, 2), server(true, OpenHour.NAME, 1));
    assertThat(aliases.unannounced(hour.catalog)).containsExactly(version);

    hour.commit(new CatalogUpdate.Allot(List.of(new OpenSegment.Key(2, OpenHour.HOUR, 0))));
    servers =
        List.of(
            server(true, OpenHour.NAME, 2),
            server(false, OpenHour.NAME, 1),
            server(true, "other", 1));
    assertThat(aliases.unannounced(hour.catalog)).isEmpty();
  }

  @Test
  void aSlowServerIsNotWaitedForLong() {
    servers = List.of(server(true, OpenHour.NAME, 1));
    String first = hour.replace("first");
    assertThat(aliases.unannounced(hour.catalog)).containsExactly(first);

    now = now.plus(Aliases.PATIENCE);
    String second = hour.replace("second");
    assertThat(aliases.unannounced(hour.catalog)).containsExactly(second);
  }

  private static RealtimeServer server(boolean announced, String datasource, long commit) {
    return new RealtimeServer(
        0,
        URI.create("http://127.0.0.1:1"),
        announced,
        false,
        Map.of(datasource, new RealtimeServer.Held(commit, 0)),
        Map.of(),
        "token");
  }
}
