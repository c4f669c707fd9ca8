package io.millrace.fleet.admin;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.dialect.CompiledSpec;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Rejecters;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import io.millrace.spec.Redaction;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Accepts specs on one sender's behalf. Refusals are {@link SpecException}s. */
public final class Submitter {
  private final SpecReader reader;
  private final StreamSubmitter streams;
  private final DruidGuard guard;
  private final Specs specs;
  private final Catalogs catalogs;
  private final FleetClient client;
  private final Clock clock;

  public Submitter(
      SpecReader reader,
      StreamSubmitter streams,
      DruidGuard guard,
      Specs specs,
      Catalogs catalogs,
      FleetClient client,
      Clock clock) {
    this.reader = reader;
    this.streams = streams;
    this.guard = guard;
    this.specs = specs;
    this.catalogs = catalogs;
    this.client = client;
    this.clock = clock;
  }

  /** An accepted spec. */
  public record Accepted(PipelineId id, List<String> warnings) {}

  /** One spec, with its morphline checked. */
  public CompiledSpec read(String text) {
    return reader.read(text);
  }

  /** Starts each stream that the text has a spec for, or changes its spec. */
  public List<Accepted> streams(String text, @Nullable String specFile) {
    return streams.submit(reader.readAll(text), reader, specFile);
  }

  /** Starts a stream again from a spec that was stored, perhaps by laxer rules. */
  public Accepted restore(String text) {
    return streams.submit(List.of(reader.readStored(text)), reader, null).get(0);
  }

  /** Starts any task: a batch job, a compaction or a kill. */
  public Accepted task(String text) {
    return task(text, null);
  }

  /** The same, if something still holds at the moment that it starts. */
  public Accepted task(String text, @Nullable Precondition precondition) {
    List<String> warnings = new ArrayList<>();
    MaintenanceSpec spec = MaintenanceSpec.read(text, warnings::add).orElse(null);
    if (spec == null) {
      return job(text, List.of(), false, precondition);
    }
    if (!catalogs.has(spec.datasource())) {
      throw new SpecException("$.dataSource", "no datasource is named " + spec.datasource());
    }
    String shown = Redaction.of(CompiledSpec.parse(text)).toString();
    MaintenanceTask task =
        spec instanceof MaintenanceSpec.Kill kill
            ? MaintenanceTask.update(
                "kill",
                spec.datasource(),
                shown,
                new CatalogUpdate.Kill(kill.interval()),
                clock.millis())
            : MaintenanceTask.compact(spec.datasource(), shown, clock.millis());
    return new Accepted(client.start(task, precondition), warnings);
  }

  /**
   * Starts a batch job.
   *
   * @param files if there are any, they replace the spec's input
   * @param attached whether the job should end if this process does
   */
  public Accepted job(String text, List<Path> files, boolean attached) {
    return job(text, files, attached, null);
  }

  private Accepted job(
      String text, List<Path> files, boolean attached, @Nullable Precondition precondition) {
    CompiledSpec spec = read(text);
    if (files.isEmpty() && spec.pipeline().source().once() instanceof Source.Endless) {
      throw new SpecException(
          "$.type",
          "a batch job must have the type index_parallel, index, compact or kill; a stream goes to /druid/indexer/v1/supervisor");
    }
    if (spec.isDryRun()) {
      throw new SpecException("$.job.setting.dryRun", "needs `millrace run`");
    }
    reader.allow(spec.needs());
    guard.requireNotDruids(spec.pipeline().datasource());
    PipelineId id = PipelineId.newJob("index", spec.pipeline().datasource());
    return send(
        new JobSpec.Batch(
            id,
            spec.json().toString(),
            SpecReader.BASE.toString(),
            clock.millis(),
            files.stream().map(file -> file.toAbsolutePath().normalize().toString()).toList(),
            reader.fileRoots(),
            attached),
        spec.warnings(),
        precondition);
  }

  /**
   * Starts a job that reads a datasource's rejects, each by the spec of the stream or job that
   * rejected it. A mended spec takes the place of the one that it mends.
   */
  public Accepted replay(String datasource, @Nullable String text) {
    Collection<StoredSpec> known = specs.refresh();
    StreamSpec stream = specs.knownStream(datasource).orElse(null);
    if (stream != null && stream.state() instanceof OffsetMove) {
      throw new SpecException("$", "wait for the offsets of " + datasource + " to be moved");
    }
    Rejecters rejecters = catalogs.latest(datasource, catalog -> Rejecters.of(catalog, specs));
    if (text == null) {
      StoredSpec any =
          Stream.concat(rejecters.all().stream(), known.stream())
              .filter(each -> each.id().datasource().equals(datasource))
              .findFirst()
              .orElseThrow(() -> new SpecException("$", "no datasource is named " + datasource));
      return send(any.replaying(List.of(), clock.millis()), List.of());
    }
    CompiledSpec spec = read(text);
    if (!spec.pipeline().datasource().equals(datasource)) {
      throw new SpecException(
          "dataSchema.dataSource", "must be " + datasource + ", whose rejects these are");
    }
    reader.allowAllButSource(spec);
    long now = clock.millis();
    StoredSpec mended =
        spec.isStream() && stream != null
            ? StreamSpec.of(spec, SpecReader.BASE, null, false, now)
            : new JobSpec.Batch(
                PipelineId.newJob(PipelineId.Kind.REPLAY, datasource),
                spec.json().toString(),
                SpecReader.BASE.toString(),
                now,
                List.of(),
                null,
                false);
    List<StoredSpec> mends = rejecters.mendedBy(mended, known);
    List<String> warnings = new ArrayList<>(spec.warnings());
    rejecters.passedOver(mends).ifPresent(warnings::add);
    return send(
        mended.replaying(mends.stream().map(StoredSpec::id).toList(), clock.millis()), warnings);
  }

  private Accepted send(StoredSpec spec, List<String> warnings) {
    return send(spec, warnings, null);
  }

  private Accepted send(
      StoredSpec spec, List<String> warnings, @Nullable Precondition precondition) {
    client.send(spec, precondition);
    return new Accepted(spec.id(), warnings);
  }
}
