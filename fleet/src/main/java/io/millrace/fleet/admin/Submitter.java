package io.millrace.fleet.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.dialect.CompiledSpec;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.rejects.Rejecters;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.pipeline.Source;
import io.millrace.source.MorphlineCheck;
import io.millrace.spec.Redaction;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Accepts specs on one sender's behalf. Refusals are {@link SpecException}s. */
public final class Submitter {
  private final Fleet fleet;
  private final @Nullable Access access;
  private final Path base = Path.of("").toAbsolutePath();

  /** An accepted spec. */
  public record Accepted(PipelineId id, List<String> warnings) {}

  private Submitter(Fleet fleet, @Nullable Access access) {
    this.fleet = fleet;
    this.access = access;
  }

  /** For whoever runs this process, and so with all that it can reach. */
  public static Submitter forOperator(Fleet fleet) {
    return new Submitter(fleet, null);
  }

  /** For a caller of the API, who reaches only what the settings allow. */
  public static Submitter forApi(Fleet fleet) {
    return new Submitter(fleet, fleet.access());
  }

  /** One spec, with its morphline checked. */
  public CompiledSpec read(String text) {
    return withMorphline(CompiledSpec.read(text, base, fleet.plugins()));
  }

  /** Starts each stream that the text has a spec for, or changes its spec. */
  public List<Accepted> streams(String text, @Nullable String specFile) {
    List<CompiledSpec> specs =
        CompiledSpec.readAll(text, base, fleet.plugins()).stream()
            .map(this::withMorphline)
            .toList();
    List<Boolean> relayed = specs.stream().map(this::checkStream).toList();
    fleet.specs().refresh();
    specs.forEach(spec -> requireOnlySupervisor(spec, specFile));
    return IntStream.range(0, specs.size())
        .mapToObj(i -> start(specs.get(i), relayed.get(i), specFile))
        .toList();
  }

  /** Starts a stream again from a spec that was stored, perhaps by laxer rules. */
  public Accepted restore(String text) {
    CompiledSpec spec = withMorphline(CompiledSpec.readStored(text, base, fleet.plugins()));
    return start(spec, checkStream(spec), null);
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
    if (!fleet.catalogs().has(spec.datasource())) {
      throw new SpecException("$.dataSource", "no datasource is named " + spec.datasource());
    }
    String shown = Redaction.of(CompiledSpec.parse(text)).toString();
    MaintenanceTask chore =
        spec instanceof MaintenanceSpec.Kill kill
            ? MaintenanceTask.update(
                "kill",
                spec.datasource(),
                shown,
                new CatalogUpdate.Kill(kill.interval()),
                fleet.clock().millis())
            : MaintenanceTask.compact(spec.datasource(), shown, fleet.clock().millis());
    return new Accepted(new FleetClient(fleet).start(chore, precondition), warnings);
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
    allow(spec.needs());
    requireNotDruids(spec.pipeline().datasource());
    PipelineId id = PipelineId.newJob("index", spec.pipeline().datasource());
    return send(
        new JobSpec.Batch(
            id,
            spec.json().toString(),
            base.toString(),
            fleet.clock().millis(),
            files.stream().map(file -> file.toAbsolutePath().normalize().toString()).toList(),
            access == null ? null : access.fileRoots().entries(),
            attached),
        spec.warnings(),
        precondition);
  }

  /**
   * Starts a job that reads a datasource's rejects, each by the spec of the stream or job that
   * rejected it. A mended spec takes the place of the one that it mends.
   */
  public Accepted replay(String datasource, @Nullable String text) {
    Collection<StoredSpec> known = fleet.specs().refresh();
    StreamSpec stream = fleet.specs().knownStream(datasource).orElse(null);
    if (stream != null && stream.state() instanceof OffsetMove) {
      throw new SpecException("$", "wait for the offsets of " + datasource + " to be moved");
    }
    Rejecters rejecters =
        fleet.catalogs().latest(datasource, catalog -> Rejecters.of(catalog, fleet.specs()));
    if (text == null) {
      StoredSpec any =
          Stream.concat(rejecters.all().stream(), known.stream())
              .filter(each -> each.id().datasource().equals(datasource))
              .findFirst()
              .orElseThrow(() -> new SpecException("$", "no datasource is named " + datasource));
      return send(any.replaying(List.of(), fleet.clock().millis()), List.of());
    }
    CompiledSpec spec = read(text);
    if (!spec.pipeline().datasource().equals(datasource)) {
      throw new SpecException(
          "dataSchema.dataSource", "must be " + datasource + ", whose rejects these are");
    }
    allow(spec.needs().stream().filter(need -> !need.ofSource()).toList());
    long now = fleet.clock().millis();
    StoredSpec mended =
        spec.isStream() && stream != null
            ? StreamSpec.of(spec, base, null, false, now)
            : new JobSpec.Batch(
                PipelineId.newJob(PipelineId.Kind.REPLAY, datasource),
                spec.json().toString(),
                base.toString(),
                now,
                List.of(),
                null,
                false);
    List<StoredSpec> mends = rejecters.mendedBy(mended, known);
    List<String> warnings = new ArrayList<>(spec.warnings());
    rejecters.passedOver(mends).ifPresent(warnings::add);
    return send(
        mended.replaying(mends.stream().map(StoredSpec::id).toList(), fleet.clock().millis()),
        warnings);
  }

  /** Returns whether its topics are on another cluster. */
  private boolean checkStream(CompiledSpec spec) {
    if (!spec.isStream()) {
      throw new SpecException(
          "$.type",
          "a supervisor spec must have the type kafka, push, rabbitmq, flume, hbase or sql");
    }
    requireNotDruids(spec.pipeline().datasource());
    if (spec.pipeline().source() instanceof Source.Kafka kafka) {
      return new ClusterCheck(fleet.settings(), fleet.broker(), fleet.topics())
          .isElsewhere(kafka, spec.needs(), access);
    }
    allow(spec.needs());
    return false;
  }

  private Accepted start(CompiledSpec spec, boolean relayed, @Nullable String specFile) {
    PipelineId id = PipelineId.stream(spec.pipeline().datasource());
    Source source = spec.pipeline().source();
    List<String> warnings = new ArrayList<>(spec.warnings());
    if (!relayed
        && spec.json().at("/spec/ioConfig/consumerProperties") instanceof ObjectNode properties
        && properties.size() > 1) {
      // They are of no use, and may be secrets.
      properties.retain("bootstrap.servers");
      warnings.add("ioConfig.consumerProperties: have no effect on the fleet's own cluster");
    }
    StreamSpec stream = StreamSpec.of(spec, base, specFile, relayed, fleet.clock().millis());
    if (relayed || source instanceof Source.Delivered) {
      fleet
          .topics()
          .create(
              relayed
                  ? fleet.topics().relay(id.datasource())
                  : fleet.topics().inbox(id.datasource()));
    }
    if (source instanceof Source.Kafka kafka) {
      Predicate<String> readBefore = readBefore(stream, kafka);
      fleet.streamOffsets().inputs(List.of(stream)).stream()
          .filter(each -> !readBefore.test(each.topic().name()))
          .forEach(each -> fleet.offsetWriter().seed(each, kafka.fromEarliest()));
    }
    return send(
        stream,
        warnings,
        new Precondition("stream " + id.datasource(), () -> requireOnlySupervisor(spec, specFile)));
  }

  private CompiledSpec withMorphline(CompiledSpec spec) {
    if (spec.pipeline().transforms().morphline() == null) {
      return spec;
    }
    allow(spec.needs().stream().filter(need -> !need.ofSource()).toList());
    return new MorphlineCheck(
            base,
            fleet.plugins(),
            fleet
                .surroundings(access)
                .morphlineOptions(wish -> access == null || access.allows(wish)))
        .apply(spec);
  }

  private void allow(List<RequiredAccess> needs) {
    if (access != null) {
      access.check(needs);
    }
  }

  private Accepted send(StoredSpec submission, List<String> warnings) {
    return send(submission, warnings, null);
  }

  private Accepted send(
      StoredSpec submission, List<String> warnings, @Nullable Precondition precondition) {
    new FleetClient(fleet).send(submission, precondition);
    return new Accepted(submission.id(), warnings);
  }

  /** The topics that the stream's earlier spec had on the same cluster. */
  private Predicate<String> readBefore(StreamSpec stream, Source.Kafka now) {
    StreamSpec earlier = fleet.specs().stream(stream.id().datasource()).orElse(null);
    return earlier != null
            && fleet.specs().compiles(earlier)
            && fleet.specs().source(earlier) instanceof Source.Kafka before
            && earlier.relayed() == stream.relayed()
            && (!stream.relayed() || before.servers().equals(now.servers()))
        ? before::reads
        : topic -> false;
  }

  /** A file of the specs folder stands for its own stream, whatever id it gives it. */
  private void requireOnlySupervisor(CompiledSpec spec, @Nullable String specFile) {
    String datasource = spec.pipeline().datasource();
    StreamSpec first = fleet.specs().knownStream(datasource).orElse(null);
    if (first == null
        || first.terminated()
        || (specFile != null && specFile.equals(first.specFile()))) {
      return;
    }
    String firstId = CompiledSpec.parse(first.spec()).path("id").asText(datasource);
    if (!firstId.equals(spec.json().path("id").asText(datasource))) {
      throw new SpecException(
          "$.id",
          ("%s already has the supervisor \"%s\", and a datasource can have only one. To change that one,"
                  + " give its id. To put this one in its place, terminate it first")
              .formatted(datasource, firstId));
    }
  }

  /** Once a datasource has a catalog, its writer is the one that looks out for Druid. */
  private void requireNotDruids(String datasource) {
    FleetSettings.Druid druid = fleet.settings().druid();
    if ((druid.metadataUrl().isPresent() || druid.coordinatorUrl().isPresent())
        && !fleet.catalogs().has(datasource)) {
      new DruidGuard(fleet.settings()).requireNotDruids(datasource);
    }
  }
}
