package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldStoresTest {
  @TempDir private Path application;

  @Test
  void onlyAStoreThatMayHaveMissedADeletionIsRestoredInFull() throws IOException {
    Path recent = closed(0, Duration.ofHours(1));
    Path old = closed(1, Duration.ofHours(13));
    Files.createFile(application.resolve("kafka-streams-process-metadata"));

    OldStores.distrust(application, Instant.now());

    assertThat(recent).exists();
    assertThat(old).doesNotExist();
  }

  private Path closed(int partition, Duration ago) throws IOException {
    Path task = Files.createDirectory(application.resolve(new TaskId(0, partition).toString()));
    return Files.setLastModifiedTime(
        Files.createFile(task.resolve(".checkpoint")), FileTime.from(Instant.now().minus(ago)));
  }
}
