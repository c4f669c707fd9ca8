package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestsTest {
  @TempDir private Path root;

  @Test
  void aSnapshotStandsInForTheCommitsBeforeIt() throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root));
    Timeline timeline = new Timeline(List.of());
    for (int number = 1; number <= 102; number++) {
      List<SegmentFile> files = List.of(TimelineTest.file("file" + number, 0, 10));
      List<Segment> segments =
          number == 99 ? timeline.replace(files, List.of(), 0) : timeline.append(files, 0);
      manifests.write(new Manifest(Manifest.FORMAT, "weir", number, null, segments));
    }
    Files.delete(root.resolve("weir/catalog/000000000001.json"));

    Manifest current = manifests.current("weir");

    assertThat(current.number()).isEqualTo(102);
    assertThat(current.segments())
        .extracting(segment -> segment.file().path())
        .containsExactly("file99", "file100", "file101", "file102");
  }

  @Test
  void aCommitMayBeRepeatedButNotChanged() throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root));
    manifests.write(commit("weir", "first"));
    manifests.write(commit("weir", "first"));

    assertThatThrownBy(() -> manifests.write(commit("weir", "other")))
        .hasMessageContaining("another commit");
    assertThat(manifests.current("weir").segments()).isEqualTo(commit("weir", "first").segments());
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../up", "wehr süd", "a:b*c"})
  void anyDatasourceStaysInItsOwnFolder(String datasource) throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root.resolve("deep")));

    manifests.write(commit(datasource, "file"));

    assertThat(root.toFile().list()).containsExactly("deep");
    assertThat(manifests.current(datasource).segments()).hasSize(1);
  }

  @Test
  void aFailedWriteLeavesNothing() {
    DeepStorage storage = new LocalStorage(root);

    assertThatThrownBy(
            () ->
                storage.write(
                    "weir/index.zip",
                    out -> {
                      out.write(new byte[100_000]);
                      throw new IOException("No space left on device");
                    }))
        .hasMessage("No space left on device");
    assertThat(root).isEmptyDirectory();
  }

  private static Manifest commit(String datasource, String path) {
    List<Segment> segments =
        new Timeline(List.of()).append(List.of(TimelineTest.file(path, 0, 10)), 0);
    return new Manifest(Manifest.FORMAT, datasource, 1, null, segments);
  }
}
