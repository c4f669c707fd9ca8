package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.fleet.MountedFiles;
import io.millrace.fleet.Submitter;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes the streams match a folder of supervisor specs, once, when the service starts.
 *
 * <p>A stream whose file has gone is suspended, so that it resumes exactly if the file comes back.
 * A file that is refused is reported, and changes nothing.
 */
final class SpecFolder implements Runnable {
  private final Fleet fleet;
  private final Path folder;
  private boolean applied;

  SpecFolder(Fleet fleet, Path folder) {
    this.fleet = fleet;
    this.folder = folder;
  }

  @Override
  public void run() {
    // Applying a spec would resume a stream whose offsets are half moved.
    if (!applied && fleet.specs().refresh().stream().allMatch(each -> each.move() == null)) {
      try {
        apply();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      applied = true;
    }
  }

  private void apply() throws IOException {
    FleetClient client = new FleetClient(fleet);
    Set<String> refused = new HashSet<>();
    Set<PipelineId> wanted = new HashSet<>();
    for (Path file : MountedFiles.list(folder)) {
      String name = file.getFileName().toString();
      try {
        Submitter.forOperator(fleet)
            .streams(new String(Files.readAllBytes(file), UTF_8), name)
            .forEach(stream -> wanted.add(stream.id()));
      } catch (SpecException e) {
        refused.add(name);
        fleet.problems().report("spec " + name, "refused: " + e.getMessage());
      }
    }
    for (Submission earlier : List.copyOf(fleet.specs().refresh())) {
      if (earlier.specFile() != null
          && !wanted.contains(earlier.id())
          && !refused.contains(earlier.specFile())) {
        client.suspend(earlier);
      }
    }
  }
}
