package io.millrace.writer.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Segment;
import io.millrace.columns.Interval;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandOffsTest {
  private final List<CatalogUpdate> proposed = new ArrayList<>();
  private final Set<String> loaded = new HashSet<>();
  private final OpenHour hour;
  private final HandOffs handOffs;
  private Instant now = Instant.EPOCH;
  private boolean down;
  private int looks;

  HandOffsTest(@TempDir Path folder) {
    hour = new OpenHour(folder);
    handOffs =
        new HandOffs(hour.catalogs, this::lacks, (id, update) -> proposed.add(update), () -> now);
  }

  @Test
  void aSegmentIsHandedOffOnceTheBrokersHaveHadTimeToHearOfItsFile() throws IOException {
    pass(Duration.ofMinutes(10));
    assertThat(looks).as("while it is open").isZero();

    hour.publish();
    pass(Duration.ofSeconds(5));
    loaded.add("own");
    pass(HandOffs.BROKER_LAG);
    assertThat(proposed).isEmpty();

    pass(Duration.ofSeconds(20));
    assertThat(proposed).containsExactly(new CatalogUpdate.HandOff(List.of(OpenHour.KEY)));
    pass(Duration.ofSeconds(20));
    assertThat(proposed).as("since the first was lost").hasSize(2);

    hour.commit(proposed.remove(0));
    pass(Duration.ofMinutes(10));
    assertThat(proposed).hasSize(1);
    assertThat(hour.catalog.open().all()).isEmpty();
  }

  @Test
  void itWaitsForTheCoreOfItsVersionAndSaysSoIfThatTakesLong() throws IOException {
    hour.replace("core");
    hour.publish();
    loaded.add("own");

    pass(HandOffs.OVERDUE);
    assertThat(looks).isLessThan(50);
    assertThatThrownBy(() -> pass(Duration.ofSeconds(2)))
        .hasMessage(
            "realtime servers still hold rows that were published over 5 minutes ago, since core");
    down = true;
    now = now.plusSeconds(60);
    assertThatThrownBy(() -> pass(Duration.ofSeconds(1)))
        .hasMessageEndingWith("it does not answer");
    assertThat(proposed).isEmpty();

    down = false;
    loaded.add("core");
    now = now.plusSeconds(60);
    pass(Duration.ofSeconds(10));
    assertThat(proposed).hasSize(1);
  }

  private void pass(Duration time) throws IOException {
    for (Instant end = now.plus(time); now.isBefore(end); now = now.plusSeconds(1)) {
      handOffs.run(OpenHour.NAME);
    }
  }

  private Optional<String> lacks(String datasource, Interval interval, List<Segment> awaited) {
    looks++;
    if (down) {
      throw new UncheckedIOException(new IOException("it does not answer"));
    }
    return awaited.stream()
        .map(each -> each.file().path())
        .filter(path -> !loaded.contains(path))
        .findFirst();
  }
}
