package io.millrace.fleet;

import io.millrace.catalog.Edit;
import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.wire.Chore;
import io.millrace.fleet.wire.Compressed;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.fleet.wire.Submission;
import io.millrace.fleet.wire.Topic;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steers a fleet's pipelines, and reads how they are doing. It talks only to the broker. */
public record FleetClient(Fleet fleet) {
  /** Stops reading a stream. Submitting its spec again resumes it. */
  public void suspend(Submission stream) {
    send(stream.fromFile(null).suspending(true));
  }

  /** Fails a job, unless it has already committed. */
  public void cancel(PipelineId job, String reason) {
    report(new Report.Failed(job, Counts.NONE, reason));
  }

  public PipelineId start(Chore chore) {
    return start(chore, null);
  }

  PipelineId start(Chore chore, @Nullable Precondition precondition) {
    write(Topic.CHORES, chore.id(), Json.write(chore), precondition);
    fleet.chores().refreshFully();
    return chore.id();
  }

  /** Hands an edit to the catalog. */
  public void propose(PipelineId id, Edit edit) {
    report(new Report.Proposed(id, Counts.NONE), Compressed.write(edit));
  }

  public void report(Report report, byte... payload) {
    fleet
        .broker()
        .send(
            fleet.topics().name(Topic.REPORTS),
            Map.of(report.id().key(), Frame.encode(report, payload)));
  }

  public Account account(PipelineId id) {
    return fleet.accounts().refresh().getOrDefault(id.key(), Account.empty(id));
  }

  /** See {@link Account#latest}. */
  public Account latestAttempt(PipelineId job) {
    return Account.latest(job, fleet.accounts().refresh());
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

  /** What the ledgers add up: the accounts of streams, of jobs, and of the forgotten jobs. */
  public List<Account> ledgerAccounts() {
    List<Account> submitted = accounts(any -> true);
    Set<String> datasources =
        submitted.stream().map(each -> each.id().datasource()).collect(Collectors.toSet());
    return Stream.concat(
            fleet.accounts().values().values().stream()
                .filter(
                    each -> each.holdsForgotten() && datasources.contains(each.id().datasource())),
            submitted.stream())
        .toList();
  }

  public Optional<Ledger> ledger(String datasource) {
    List<Account> accounts =
        ledgerAccounts().stream()
            .filter(each -> each.id().datasource().equals(datasource))
            .toList();
    return accounts.isEmpty() ? Optional.empty() : Optional.of(Ledger.ofDatasource(accounts));
  }

  /** Puts a submission in force as it is. */
  public void send(Submission submission) {
    send(submission, null);
  }

  /** It returns once no open transaction hides the submission from those who read it. */
  void send(Submission submission, @Nullable Precondition precondition) {
    write(Topic.SPECS, submission.id(), Frame.encode(submission), precondition);
    fleet.specs().refreshFully();
  }

  private void write(
      Topic topic, PipelineId id, byte[] value, @Nullable Precondition precondition) {
    if (precondition == null) {
      fleet.broker().send(fleet.topics().name(topic), Map.of(id.key(), value));
      return;
    }
    Runnable check =
        () -> {
          fleet.specs().refreshFully();
          fleet.chores().refreshFully();
          precondition.check().run();
        };
    new ConditionalWriter(fleet.broker(), fleet.settings().name())
        .write(
            fleet.topics().name(topic),
            id.key(),
            value,
            new Precondition(precondition.subject(), check));
  }
}
