package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.MountedFiles;
import io.millrace.fleet.stage.Problems;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Makes the streams match a folder of supervisor specs, once, when the service starts.
 *
 * <p>A stream whose file has gone is suspended, so that it resumes exactly if the file comes back.
 * A file that is refused is reported, and changes nothing.
 */
final class SpecFolder implements Runnable {
  private final Specs specs;
  private final Problems problems;
  private final FleetClient client;
  private final Plugins plugins;
  private final Submitters submitters;
  private final Path folder;
  private final Set<String> refused = new HashSet<>();

  /** The streams that have been started, and the file of each. */
  private final Map<PipelineId, String> wanted = new HashMap<>();

  private boolean applied;

  SpecFolder(
      Specs specs,
      Problems problems,
      FleetClient client,
      Plugins plugins,
      Submitters submitters,
      Path folder) {
    this.specs = specs;
    this.problems = problems;
    this.client = client;
    this.plugins = plugins;
    this.submitters = submitters;
    this.folder = folder;
  }

  @Override
  public void run() {
    // Applying a spec would resume a stream whose offsets are half moved.
    if (!applied
        && specs.streams().stream().noneMatch(each -> each.state() instanceof OffsetMove)) {
      try {
        apply();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      applied = true;
    }
  }

  private void apply() throws IOException {
    IOException failure = null;
    for (Path file : MountedFiles.list(folder)) {
      String name = file.getFileName().toString();
      try {
        if (!refused.contains(name) && !wanted.containsValue(name)) {
          start(new String(Files.readAllBytes(file), UTF_8), name);
        }
      } catch (SpecException e) {
        refused.add(name);
        problems.report("spec " + name, "refused: " + e.getMessage());
      } catch (UncheckedIOException e) {
        // A new datasource waits for Druid to answer. The other files need not.
        failure = e.getCause();
      }
    }
    if (failure != null) {
      throw failure;
    }
    for (StreamSpec earlier : specs.streams()) {
      if (earlier.specFile() != null
          && !wanted.containsKey(earlier.id())
          && !refused.contains(earlier.specFile())) {
        client.setState(earlier.withoutFile(), StreamSpec.SUSPENDED);
      }
    }
  }

  private void start(String text, String file) {
    for (CompiledSpec spec : CompiledSpec.readAll(text, Path.of("").toAbsolutePath(), plugins)) {
      String other = wanted.get(PipelineId.stream(spec.pipeline().datasource()));
      if (other != null) {
        throw CompiledSpec.secondStream(other + " has that of " + spec.pipeline().datasource());
      }
    }
    submitters.forOperator().streams(text, file).forEach(stream -> wanted.put(stream.id(), file));
  }
}
