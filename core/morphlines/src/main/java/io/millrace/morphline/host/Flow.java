package io.millrace.morphline.host;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Outcome;
import io.millrace.morphline.Receiver;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;

/** Follows one input through a chain: counts what becomes of it, and keeps failures apart. */
public final class Flow {
  private @Nullable Receiver receiver;

  private long emitted;
  private long delivered;
  private long dropped;
  private long failed;
  private long read;
  private @Nullable Failure firstFailure;

  /** Above zero inside an outer reader, a condition or a rule: failures travel up, as in Kite. */
  private int listeners;

  private @Nullable Failure blamed;
  private @Nullable Record unshared;

  /** What the receiver threw. It is kept here since commands on the way up may swallow it. */
  private @Nullable Exception abort;

  void deliverTo(Receiver receiver) {
    this.receiver = receiver;
  }

  Outcome process(Command first, Record input) throws IOException {
    emitted = delivered = dropped = failed = read = 0;
    firstFailure = null;
    unshared = null;
    listeners = 0;
    try {
      if (attempt(first, input, 0) && read == 0 && delivered == 0) {
        dropped++;
      }
    } finally {
      rethrowAbort();
    }
    return new Outcome(emitted, dropped, failed, firstFailure);
  }

  /** Sends a notification, on which commands may give records. */
  void announce(Runnable notification) throws IOException {
    try {
      notification.run();
    } finally {
      rethrowAbort();
    }
  }

  /** Declares that the caller made this record, and will not look at it again. */
  public Record handOver(Record record) {
    unshared = record;
    return record;
  }

  /** A copy, or the record itself where no command could tell the difference. */
  @SuppressWarnings("ReferenceEquality")
  public Record writable(Record record) {
    return record == unshared ? record : handOver(record.copy());
  }

  /** A reader met a record that it cannot read. If this returns, the reader goes on. */
  public void unreadable(Site reader, Record remains, RuntimeException cause) {
    if (listeners > 0) {
      throw cause;
    }
    reject(
        new Failure(
            reader.name(), Refusals.location(reader.config().origin()), cause, ++read, remains));
  }

  /** A reader passed over a record, as its config asks. */
  public void ignored() {
    if (listeners == 0) {
      read++;
      dropped++;
    }
  }

  public void load(SolrLocator target, SolrUpdate update) {
    delivered++;
    deliver(receiver -> receiver.load(target, update));
  }

  /** Passes on a record that a reader made. Only the outermost reader outlives a failure. */
  boolean isolate(Command child, Record record) {
    if (listeners > 0) {
      return child.process(record);
    }
    long before = delivered;
    listeners++;
    try {
      if (attempt(child, record, ++read) && delivered == before) {
        dropped++;
      }
      return true;
    } finally {
      // Not a decrement: a stack overflow can skip those of the steps below.
      listeners = 0;
    }
  }

  private boolean attempt(Command command, Record record, long ordinal) {
    Throwable thrown = null;
    try {
      if (command.process(record)) {
        return true;
      }
    } catch (RuntimeException | StackOverflowError e) {
      thrown = e;
    }
    Failure failure = requireNonNullElse(blamed, new Failure("morphline", "", thrown, 0, record));
    blamed = null;
    reject(
        new Failure(
            failure.command(), failure.location(), failure.cause(), ordinal, failure.record()));
    return false;
  }

  private void reject(Failure failure) {
    if (failed++ == 0) {
      firstFailure = failure;
    }
    deliver(receiver -> receiver.reject(failure));
  }

  void enter(boolean forgetsRecords, boolean handlesFailures) {
    blamed = null;
    if (!forgetsRecords) {
      unshared = null;
    }
    if (handlesFailures) {
      listeners++;
    }
  }

  void leave(boolean handlesFailures) {
    if (handlesFailures) {
      listeners--;
    }
  }

  /** The innermost command is to blame, unless one further up has weighed its failure. */
  void blame(Step step, Record record, @Nullable Throwable cause, boolean handlesFailures) {
    Throwable below = blamed == null ? null : blamed.cause();
    boolean weighed = handlesFailures && (cause == null || !cause.equals(below));
    if (blamed == null || weighed || (cause != null && below == null)) {
      blamed = new Failure(step.name, step.location, cause, 0, record);
    }
  }

  void trace(Step step, Record record) {
    if (receiver != null) {
      receiver.trace(step.name, step.location, record);
    }
  }

  /** The child of the last command. */
  LastCommand end() {
    return record -> {
      blamed = null;
      emitted++;
      delivered++;
      deliver(receiver -> receiver.accept(record));
      return true;
    };
  }

  private void deliver(Delivery delivery) {
    if (abort == null && receiver != null) {
      try {
        delivery.to(receiver);
      } catch (IOException | RuntimeException e) {
        abort = e;
      }
    }
    if (abort != null) {
      throw new MorphlineRuntimeException(abort);
    }
  }

  private void rethrowAbort() throws IOException {
    Exception thrown = abort;
    if (thrown != null) {
      abort = null;
      Throwables.throwIfUnchecked(thrown);
      throw (IOException) thrown;
    }
  }

  private interface Delivery {
    void to(Receiver receiver) throws IOException;
  }
}
