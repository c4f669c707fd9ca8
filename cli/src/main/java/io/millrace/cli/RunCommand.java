package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Catalog;
import io.millrace.chunk.BadInputException;
import io.millrace.connector.ConnectorService;
import io.millrace.dialect.CompiledSpec;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.files.LocalFiles;
import io.millrace.files.LocalSource;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.stage.Problems;
import io.millrace.format.positional.PositionalFormat;
import io.millrace.parser.ParserService;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.rollup.RollupService;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import io.millrace.spec.SpecException;
import io.millrace.writer.WriterService;
import io.millrace.writer.upkeep.DruidPublisher;
import io.millrace.writer.upkeep.UpkeepService;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description =
        "Runs a batch, compact or kill spec to its end. For segments, it starts the whole fleet on an embedded broker.")
final class RunCommand implements Callable<Integer> {
  private static final Duration POLL = Duration.ofMillis(50);

  @Mixin private SpecFile specs = new SpecFile();

  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description = "Files or folders to read instead of the spec's input.")
  private List<Path> files = new ArrayList<>();

  @Mixin private DataDir dataDir = new DataDir();
  @Mixin private Summary summary = new Summary();

  private @Nullable AddaxSummary addax;

  @Override
  public Integer call() throws IOException, InterruptedException {
    files = InputFiles.of(files);
    if (!specs.isAddaxJob()) {
      return run();
    }
    addax = new AddaxSummary(LocalFleet.CLOCK);
    try {
      return run();
    } catch (CommandException | BadInputException | SpecException | IOException e) {
      Messages.error(Problems.describe(e));
      return AddaxSummary.FAILED;
    }
  }

  private int run() throws IOException, InterruptedException {
    String text = specs.text();
    Optional<MaintenanceSpec> task = MaintenanceSpec.read(text, Messages::warn);
    boolean maintenance = task.isPresent();
    CompiledSpec job = maintenance ? null : batchSpec();
    summary.checkWritable();
    if (job != null && job.isDryRun()) {
      tryOut(LocalFiles.insteadOf(job.pipeline(), files));
    } else if (job != null
        && job.pipeline().hasSink()
        && !job.pipeline().source().once().isIncremental()) {
      load(LocalFiles.insteadOf(job.pipeline(), files));
    } else {
      runOnFleet(
          job == null ? text : job.json().toString(),
          job == null ? task.orElseThrow().datasource() : job.pipeline().datasource(),
          maintenance);
    }
    return 0;
  }

  /** A table that the job's own statements may make cannot be looked at yet. */
  private void tryOut(Pipeline pipeline) throws IOException {
    ConnectorContext context = specs.settings().connectorContext(dataDir);
    try (Splits input = new Splits(pipeline, context)) {
      var unused = input.list(SplitList.Purpose.GLANCE);
    }
    if (pipeline.destination() instanceof Sink sink && !sink.preparesJob()) {
      try (RowSink probe = sink.open(context.plugins())) {
        probe.check();
      }
    }
    Messages.say("the dry run found no fault, and wrote nothing");
  }

  private void load(Pipeline pipeline) throws IOException, InterruptedException {
    ConnectorContext context = specs.settings().connectorContext(dataDir);
    try (RejectFile rejects = new RejectFile(dataDir, pipeline.datasource())) {
      DirectRun job =
          new DirectRun(
              pipeline,
              context,
              () -> ((Sink) pipeline.destination()).open(context.plugins()),
              addax == null ? rejects : rejects.andThen(addax::showDirty));
      try {
        job.run(SplitList.Purpose.JOB_UNDIVIDED, () -> false);
      } finally {
        summary.show(job.ledger(), job.ledger().read() > 0);
      }
      job.failure()
          .ifPresent(
              failure -> {
                throw new CommandException(
                    "the job failed, and its sink keeps what it was given: " + failure);
              });
      if (addax != null) {
        addax.show(job.ledger(), job.bytesRead());
        if (pipeline.format() instanceof PositionalFormat row && !row.edits().isEmpty()) {
          addax.showTransformed(job.ledger());
        }
      }
      Messages.say("loaded " + Summary.count(job.ledger().stored(), "row", "rows"));
    }
  }

  private void runOnFleet(String spec, String datasource, boolean maintenance)
      throws IOException, InterruptedException {
    specs.settings().openStorage(dataDir).close();
    try (Closeable lock = dataDir.lock();
        EmbeddedBroker broker = new EmbeddedBroker(dataDir.kafka(), 0)) {
      LocalSettings settings = specs.settings().in(dataDir).on(broker).inAHurry();
      try (Fleet fleet = LocalFleet.connect(settings, true);
          OnExit stop = new OnExit(fleet::close, broker)) {
        fleet.fleetStorage().verify();
        FleetClient client = fleet.client();
        Submitter submitter = fleet.submitters().forOperator();
        List<Service> services =
            List.of(
                ConnectorService.batchOnly(),
                ParserService.batchOnly(),
                new RollupService(),
                WriterService.tasksOnly());
        // It takes a writer to publish what `serve` left open, which the job may have to wait for.
        boolean startFirst = fleet.streamPublisher().hasOpenSegments(datasource);
        if (startFirst) {
          fleet.start(services);
        }
        PipelineId job =
            (maintenance ? submitter.task(spec) : submitter.job(spec, files, true)).id();
        if (!startFirst) {
          fleet.start(services);
        }
        finish(follow(client, job), maintenance);
        publishToDruid(fleet, job.datasource());
      }
    }
  }

  private CompiledSpec batchSpec() throws IOException {
    CompiledSpec spec = specs.one();
    Source source = LocalFiles.insteadOf(spec.pipeline(), files).source();
    if (source instanceof Source.Endless) {
      throw new CommandException(
          specs + " is a supervisor spec. Give it to `millrace serve`, or name files to read");
    }
    if (source instanceof LocalSource) {
      // A mistyped path is refused now, not after the broker has started.
      try (Splits splits =
          new Splits(LocalFiles.insteadOf(spec.pipeline(), files), ConnectorContext.LOCAL)) {
        var unused = splits.list(SplitList.Purpose.GLANCE);
      }
    }
    return spec;
  }

  private static void publishToDruid(Fleet fleet, String datasource) {
    try (DruidPublisher druid = UpkeepService.druid(fleet).orElse(null)) {
      if (druid != null) {
        fleet.catalogs().latest(datasource, Catalog::number);
        while (!druid.sync(datasource)) {
          Uninterruptibles.sleepUninterruptibly(POLL);
        }
        Messages.say("Druid's metadata store has the segments");
      }
    } catch (IOException e) {
      throw new CommandException(
          "Druid has not been told; the next run or serve tells it. "
              + StringUtils.substringBefore(e.getMessage(), "; waiting"));
    }
  }

  private static PipelineState follow(FleetClient client, PipelineId job)
      throws InterruptedException {
    ProgressLine progress = new ProgressLine();
    while (true) {
      PipelineState state = client.latestAttempt(job);
      if (requireNonNull(state.job()).phase() == Job.Phase.ENDED) {
        return state;
      }
      progress.update("events", state.counts().get(Counter.READ), state.shareDone());
      Thread.sleep(POLL.toMillis());
    }
  }

  private void finish(PipelineState state, boolean maintenance) throws IOException {
    Ledger ledger = Ledger.of(List.of(state));
    summary.show(ledger, !maintenance);
    String failure = requireNonNull(state.job()).failure();
    if (failure != null) {
      throw new CommandException("the job failed, and published nothing: " + failure);
    }
    if (addax != null) {
      addax.show(ledger, state.counts().get(Counter.RAW_BYTES_SENT));
    }
    Messages.say(
        "published %s under %s: %s"
            .formatted(state.id().datasource(), dataDir.deepStorage(), ledger.effect()));
  }
}
