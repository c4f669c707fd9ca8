package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.columns.Interval;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestsTest {
  @TempDir private Path root;

  @Test
  void aSnapshotStandsInForTheCommitsBeforeIt() throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root));
    Catalog written = new Catalog("weir");
    Catalog follower = null;
    for (int number = 1; number <= 302; number++) {
      SegmentFile file = Ticks.file("file" + number, 0, 10);
      manifests.write(
          written
              .commit(number == 299 ? Ticks.replace(file) : Ticks.append(file), null, 0)
              .orElseThrow());
      follower = number == 5 ? manifests.load("weir") : follower;
    }

    // A publisher that starts again may repeat one that a snapshot has since taken in.
    manifests.write(new Manifest(Manifest.FORMAT, "weir", 5, null, List.of(), null));

    for (Catalog read : List.of(manifests.load("weir"), manifests.follow(follower))) {
      assertThat(read.snapshot()).isEqualTo(written.snapshot());
      assertThat(read.served())
          .extracting(Served::path)
          .containsExactly("file299", "file300", "file301", "file302");
    }
    assertThat(root.resolve("weir/catalog").toFile().list()).hasSize(105);
  }

  /** The sample, ingested twice by a release that wrote format 1. */
  @Test
  void formatOneOpensWholeAndGoesOn() throws IOException {
    FileUtils.copyDirectory(new File("src/test/resources/format-1"), root.toFile());
    Manifests manifests = new Manifests(new LocalStorage(root));
    Catalog old = manifests.load("gauges");
    List<Served> before = old.served();

    manifests.write(
        old.commit(
                new CatalogUpdate.Drop(
                    new CatalogUpdate.Choice(Interval.ETERNITY, List.of(), true)),
                null,
                0)
            .orElseThrow());
    manifests.write(old.commit(new CatalogUpdate.Rollback(null), null, 0).orElseThrow());

    assertThat(manifests.load("gauges").served()).isEqualTo(before);
    Verification result = Verification.of("gauges", manifests.storage());
    assertThat(result.faults()).isEmpty();
    assertThat(result.rows())
        .isPositive()
        .isEqualTo(before.stream().mapToLong(each -> each.file().rows()).sum());
    assertThat(result.orphans()).as("what the second run replaced").hasSameSizeAs(before);
  }

  @Test
  void aCommitMayBeRepeatedButNotChanged() throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root));
    manifests.write(commit("weir", "first"));
    manifests.write(commit("weir", "first"));

    assertThatThrownBy(() -> manifests.write(commit("weir", "other")))
        .hasMessageContaining("another commit");
    assertThat(manifests.load("weir").timeline().segments())
        .isEqualTo(commit("weir", "first").segments());
  }

  @Test
  void nothingFollowsACommitThatHasGoneUntilItIsBack() throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root));
    Catalogs catalogs = new Catalogs(manifests.storage());
    Catalog catalog = new Catalog("weir");
    manifests.write(catalog.commit(Ticks.append(Ticks.file("a", 0, 10)), null, 0).orElseThrow());
    Manifest second = catalog.commit(Ticks.append(Ticks.file("b", 0, 10)), null, 0).orElseThrow();
    assertThat(catalogs.has("weir")).isTrue();

    Path saved = Files.move(root.resolve("weir"), root.resolve("saved"));
    assertThatThrownBy(() -> manifests.write(second)).hasMessageContaining("lacks commit 1");
    assertThatThrownBy(() -> catalogs.has("weir")).hasMessageContaining("lacks commit 1");

    Files.createFile(root.resolve("weir"));
    assertThatThrownBy(() -> catalogs.has("weir"))
        .hasMessageContaining(root.resolve("weir") + " is in the way");

    Files.delete(root.resolve("weir"));
    Files.move(saved, root.resolve("weir"));
    manifests.write(second);
    assertThat(catalogs.latest("weir", Catalog::served)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../up", "wehr süd", "a:b*c"})
  void anyDatasourceStaysInItsOwnFolder(String datasource) throws IOException {
    Manifests manifests = new Manifests(new LocalStorage(root.resolve("deep")));

    manifests.write(commit(datasource, "file"));

    assertThat(root.toFile().list()).containsExactly("deep");
    assertThat(manifests.load(datasource).served()).hasSize(1);
    assertThat(manifests.datasources()).containsExactly(datasource);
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
    return new Catalog(datasource)
        .commit(Ticks.append(Ticks.file(path, 0, 10)), null, 0)
        .orElseThrow();
  }
}
