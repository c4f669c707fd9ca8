package io.millrace.fleet.streams;

import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.settings.MountedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/**
 * Streams catches a store up from where it was closed. If the changelog has since forgotten a
 * deletion, a block that another replica passed on would still be there, and count twice.
 */
final class OldStores {
  private OldStores() {}

  /** Without its checkpoint file, Streams wipes a task's stores and restores them in full. */
  static void distrust(Path application, Instant now) throws IOException {
    if (!Files.isDirectory(application)) {
      return;
    }
    // The other half is left for catching up.
    Instant oldest = now.minus(Topics.DELETIONS_KEPT.dividedBy(2));
    for (Path task : MountedFiles.list(application)) {
      Path checkpoint = task.resolve(".checkpoint");
      if (Files.exists(checkpoint)
          && Files.getLastModifiedTime(checkpoint).toInstant().isBefore(oldest)) {
        Files.delete(checkpoint);
      }
    }
  }
}
