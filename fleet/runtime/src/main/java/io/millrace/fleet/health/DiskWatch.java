package io.millrace.fleet.health;

import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.streams.StreamsApps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** Pauses processing while the disk is nearly full, before an embedded broker would fail on it. */
public record DiskWatch(FleetSettings settings, Problems problems, StreamsApps apps)
    implements Runnable {
  private static final String SUBJECT = "disk space";

  /** NaN if a file went away while it was being counted. */
  public static double bytesUnder(Path folder) {
    try {
      return (double) PathUtils.sizeOfDirectory(folder);
    } catch (IOException | UncheckedIOException e) {
      return Double.NaN;
    }
  }

  @Override
  public void run() {
    boolean full;
    try {
      Path folder = Files.createDirectories(settings.stateDir());
      full = folder.toFile().getUsableSpace() >> 20 < settings.minFreeDiskMib();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    apps.setPaused(full);
    if (full) {
      problems.report(
          SUBJECT,
          "the disk of %s has under %d MiB free; paused until it has more"
              .formatted(settings.stateDir(), settings.minFreeDiskMib()));
    } else {
      problems.clear(SUBJECT);
    }
  }
}
