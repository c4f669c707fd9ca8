package io.millrace.fleet;

import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.fleet.wire.Checkpoint;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.fleet.wire.Submission;
import io.millrace.fleet.wire.Topic;
import io.millrace.format.BadInputException;
import io.millrace.pipeline.Source;
import io.millrace.spec.DruidSpec;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Submits specs to a fleet, and reads how they are doing. It talks only to the broker. */
public record FleetClient(Fleet fleet) {
  /** An accepted spec. */
  public record Accepted(PipelineId id, List<String> warnings) {}

  /** Starts a datasource's stream, or changes its spec. Throws {@link SpecException} to refuse. */
  public Accepted submitStream(String spec) {
    return submitStream(spec, null);
  }

  /** The same, for a spec that is a file of the specs folder. */
  public Accepted submitStream(String spec, @Nullable String specFile) {
    DruidSpec compiled = DruidSpec.read(spec, Path.of(""));
    if (!(compiled.pipeline().source() instanceof Source.Topic topic)) {
      throw new SpecException("$.type", "a supervisor spec must have the type kafka");
    }
    if (Arrays.stream(Topic.values())
        .anyMatch(own -> fleet.topics().name(own).equals(topic.name()))) {
      throw new SpecException("ioConfig.topic", topic.name() + " is one of the fleet's own topics");
    }
    ClusterCheck.requireOwnCluster(fleet, topic.bootstrapServers());
    PipelineId id = PipelineId.stream(compiled.pipeline().datasource());
    if (!topic.fromEarliest() && isNewTopic(id, topic.name())) {
      startAtEnd(id, topic.name());
    }
    send(
        new Submission(
            id,
            compiled.redacted(),
            "",
            List.of(),
            List.of(),
            false,
            specFile,
            compiled.suspended()));
    return new Accepted(id, compiled.warnings());
  }

  /** Stops reading a stream. Submitting its spec again resumes it. */
  public void suspend(Submission stream) {
    send(new Submission(stream.id(), stream.spec(), "", List.of(), List.of(), false, null, true));
  }

  /** Starts a batch job that may read only under the fleet's file roots. */
  public Accepted submitJob(String spec) {
    List<String> roots =
        fleet.settings().fileRoots().stream()
            .map(root -> root.toAbsolutePath().normalize().toString())
            .toList();
    return submitJob(spec, List.of(), roots, false);
  }

  /**
   * Starts a batch job for whoever runs this process, and so with their access to files.
   *
   * @param files if there are any, they replace the spec's input
   * @param attached whether the job should end if this process does
   */
  public Accepted submitOwnJob(String spec, List<Path> files, boolean attached) {
    return submitJob(spec, files, null, attached);
  }

  /** Fails a job, unless it has already committed. */
  public void cancel(PipelineId job, String reason) {
    Report failed = new Report.Failed(job, Counts.NONE, reason);
    fleet.broker().send(fleet.topics().name(Topic.REPORTS), job.key(), Frame.encode(failed));
  }

  public Account account(PipelineId id) {
    return fleet.accounts().refresh().getOrDefault(id.key(), Account.empty(id));
  }

  /** The account of every submitted pipeline that matches. */
  public List<Account> accounts(Predicate<Submission> wanted) {
    Collection<Submission> submissions = fleet.specs().refresh();
    Map<String, Account> accounts = fleet.accounts().refresh();
    return submissions.stream()
        .filter(wanted)
        .map(each -> accounts.getOrDefault(each.id().key(), Account.empty(each.id())))
        .toList();
  }

  public Optional<Ledger> ledger(String datasource) {
    List<Account> accounts = accounts(each -> each.id().datasource().equals(datasource));
    return accounts.isEmpty() ? Optional.empty() : Optional.of(Ledger.ofDatasource(accounts));
  }

  private Accepted submitJob(
      String spec, List<Path> files, @Nullable List<String> roots, boolean attached) {
    Path base = Path.of("").toAbsolutePath();
    DruidSpec compiled = DruidSpec.read(spec, base);
    Source source = compiled.pipeline().source();
    if (files.isEmpty() && source instanceof Source.Topic) {
      throw new SpecException("$.type", "a batch job must have the type index_parallel or index");
    }
    try {
      new FileRoots(roots).checkNames(source);
    } catch (BadInputException e) {
      throw new SpecException("ioConfig.inputSource", String.valueOf(e.getMessage()));
    }
    PipelineId id = PipelineId.newJob(compiled.pipeline().datasource());
    List<String> names =
        files.stream().map(file -> file.toAbsolutePath().normalize().toString()).toList();
    send(
        new Submission(
            id, compiled.redacted(), base.toString(), names, roots, attached, null, false));
    return new Accepted(id, compiled.warnings());
  }

  private void send(Submission submission) {
    fleet
        .broker()
        .send(fleet.topics().name(Topic.SPECS), submission.id().key(), Frame.encode(submission));
  }

  private boolean isNewTopic(PipelineId id, String topic) {
    return fleet.specs().refresh().stream()
        .filter(earlier -> earlier.id().equals(id))
        .map(earlier -> fleet.specs().pipeline(earlier).source())
        .noneMatch(source -> source instanceof Source.Topic same && same.name().equals(topic));
  }

  /** Fixes "the latest offset" now, so that all that is produced after the reply is read. */
  private void startAtEnd(PipelineId id, String topic) {
    TopicDescription existing = fleet.broker().describe(List.of(topic)).get(topic);
    if (existing == null) {
      return;
    }
    String scope = AppSpec.checkpointScope(id.datasource(), existing);
    Map<String, Checkpoint> known = fleet.checkpoints().refreshFully();
    for (int number = 0; number < existing.partitions().size(); number++) {
      TopicPartition partition = new TopicPartition(topic, number);
      String key = Checkpoint.key(scope, partition);
      if (!known.containsKey(key)) {
        long end = fleet.broker().endOffset(partition, IsolationLevel.READ_COMMITTED);
        byte[] checkpoint = Json.write(new Checkpoint(topic, number, end, end));
        fleet.broker().send(fleet.topics().name(Topic.CHECKPOINTS), key, checkpoint);
      }
    }
  }
}
