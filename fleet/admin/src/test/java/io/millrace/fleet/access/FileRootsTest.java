package io.millrace.fleet.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileRootsTest {
  @ParameterizedTest
  @CsvSource({
    "/data/a.csv,true",
    "/data/own/a.csv,false",
    "/data/owner/a.csv,true",
    "/data/own/in/a.csv,true",
    "/both/a.csv,false",
    "/a.csv,false"
  })
  void theNearestFolderDecides(Path file, boolean held) {
    assertThat(
            new FileRoots(List.of("/data", "!/data/own", "/data/own/in", "/both", "!/both"))
                .hold(file))
        .isEqualTo(held);
  }

  @Test
  void aLinkDoesNotLeadIntoAFolderThatIsTakenOut(@TempDir Path root) throws IOException {
    Path own = Files.createDirectory(root.resolve("own"));
    Path link =
        Files.createSymbolicLink(root.resolve("link"), Files.createFile(own.resolve("token")));
    FileRoots roots = new FileRoots(List.of(root.toString(), "!" + own));

    assertThat(roots.holdTargetOf(link)).isFalse();
    assertThat(roots.holdTargetOf(Files.createFile(root.resolve("events")))).isTrue();
  }

  @Test
  void eachCheckSeesWhereARootLeadsNow(@TempDir Path folder) throws IOException {
    Path before = Files.createFile(Files.createDirectory(folder.resolve("a")).resolve("events"));
    Path after = Files.createFile(Files.createDirectory(folder.resolve("b")).resolve("events"));
    Path root = Files.createSymbolicLink(folder.resolve("root"), before.getParent());
    FileRoots roots = new FileRoots(List.of(root.toString()));
    assertThat(roots.holdingTargets()).accepts(before).rejects(after);

    Files.delete(root);
    Files.createSymbolicLink(root, after.getParent());

    assertThat(roots.holdingTargets()).accepts(after).rejects(before);
  }
}
