package io.millrace.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.files.LocalFiles;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SamplerTest {
  private static final Duration AMPLE = Duration.ofMinutes(3);
  private static final Pipeline BACKTRACKING =
      Ingested.pipeline(
          "{'type':'regex','pattern':'(1)|(?:.*a){25}b','columns':['ts']}",
          "'dimensionsSpec':{'dimensions':['s']}");

  /** Waiting for it cannot be interrupted, any more than reading a socket can. */
  private final CompletableFuture<Boolean> answer = new CompletableFuture<>();

  @TempDir private Path folder;

  @AfterEach
  void release() {
    answer.complete(true);
  }

  @Test
  void anInputThatNeverAnswersIsRefusedWithTheSettingToChange() {
    assertThatThrownBy(() -> sampler(5).take(Duration.ofMillis(50), answer::join))
        .hasMessageContaining("within 50 ms (samplerConfig.timeoutMs)");
  }

  @Test
  void anInputThatStallsGivesWhatItHasBrought() throws IOException {
    Sampler sampler = sampler(5);
    read(sampler, List.of("1", "1"));

    sampler.take(Duration.ofMillis(50), answer::join);
    read(sampler, List.of("1"));

    assertThat(sampler.entries()).hasSize(2);
  }

  @Test
  void theRestOfAChunkIsLeftUndecoded() throws IOException {
    Sampler sampler = sampler(1);
    CompletableFuture<Boolean> ended = new CompletableFuture<>();

    sampler.take(
        AMPLE,
        () -> {
          read(sampler, Collections.nCopies(5_000, "a".repeat(80)));
          ended.complete(true);
        });

    assertThat(ended).isCompleted();
    assertThat(sampler.entries()).singleElement().asString().contains("ran for over the limit");
  }

  private static Sampler sampler(int rows) {
    return new Sampler(BACKTRACKING, ConnectorContext.LOCAL, rows);
  }

  private void read(Sampler sampler, List<String> lines) throws IOException {
    Path file = Files.write(folder.resolve("lines"), lines);
    try (Splits input =
        new Splits(LocalFiles.insteadOf(BACKTRACKING, List.of(file)), ConnectorContext.LOCAL)) {
      sampler.read(input, input.list(SplitList.Purpose.GLANCE).splits().get(0));
    }
  }
}
