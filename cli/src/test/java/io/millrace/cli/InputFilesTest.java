package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputFilesTest {
  @TempDir Path folder;

  @Test
  void aFolderStandsForItsVisibleFiles() throws IOException {
    Files.createFile(folder.resolve("_SUCCESS"));
    assertThatThrownBy(() -> InputFiles.of(List.of(folder))).hasMessageContaining("has no files");
    Path top = Files.createFile(folder.resolve("a.json"));
    Path deep = Files.createFile(Files.createDirectory(folder.resolve("b")).resolve("c.json"));

    assertThat(InputFiles.of(List.of(folder))).containsExactly(top, deep);
    assertThat(InputFiles.asSource(List.of(folder)).path("filter").asText()).isEqualTo("*.json");

    Files.createFile(folder.resolve(".hidden.json"));
    assertThat(InputFiles.asSource(List.of(folder)).path("files"))
        .extracting(file -> Path.of(file.asText()))
        .containsExactly(top, deep);
  }
}
