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

/**
 * Starts jobs and maintenance tasks. Before one that changes a stream's rows, it has the stream
 * publish its open segments.
 */
public record TaskSubmitter(
    DruidGuard guard,
    Specs specs,
    Catalogs catalogs,
    FleetClient client,
    StreamPublisher publisher,
    Clock clock) {
  Submitter.Accepted task(SpecReader reader, String text, @Nullable Precondition precondition) {
    List<String> warnings = new ArrayList<>();
    MaintenanceSpec spec = MaintenanceSpec.read(text, warnings::add).orElse(null);
    if (spec == null) {
      return job(reader, text, List.of(), false, precondition);
    }
    if (!catalogs.has(spec.datasource())) {
      throw new SpecException("$.dataSource", "no datasource is named " + spec.datasource());
    }
    if (!(spec instanceof MaintenanceSpec.Kill)) {
      publisher.beforeChange(spec.datasource());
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
    return new Submitter.Accepted(client.start(task, precondition), warnings);
  }

  PipelineId update(String type, String datasource, CatalogUpdate update) {
    if (update instanceof CatalogUpdate.Drop || update instanceof CatalogUpdate.SetRules) {
      publisher.beforeChange(datasource);
    }
    return client.start(MaintenanceTask.update(type, datasource, null, update, clock.millis()));
  }

  Submitter.Accepted job(
      SpecReader reader,
      String text,
      List<Path> files,
      boolean attached,
      @Nullable Precondition precondition) {
    CompiledSpec spec = reader.read(text);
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
    if (!spec.pipeline().tuning().append() && !spec.pipeline().hasSink()) {
      publisher.beforeChange(spec.pipeline().datasource());
    }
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

  Submitter.Accepted replay(SpecReader reader, String datasource, @Nullable String text) {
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
      publisher.beforeChange(datasource);
      return send(any.replaying(List.of(), clock.millis()), List.of());
    }
    CompiledSpec spec = reader.read(text);
    if (!spec.pipeline().datasource().equals(datasource)) {
      throw new SpecException(
          "dataSchema.dataSource", "must be " + datasource + ", whose rejects these are");
    }
    reader.allowAllButSource(spec);
    publisher.beforeChange(datasource);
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

  private Submitter.Accepted send(StoredSpec spec, List<String> warnings) {
    return send(spec, warnings, null);
  }

  private Submitter.Accepted send(
      StoredSpec spec, List<String> warnings, @Nullable Precondition precondition) {
    client.send(spec, precondition);
    return new Submitter.Accepted(spec.id(), warnings);
  }
}
