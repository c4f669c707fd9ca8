package io.millrace.morphline;

import java.io.IOException;
import java.util.function.Consumer;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.base.Notifications;

/**
 * The commands of one morphline, for one thread at a time. An {@link IOException} comes only from
 * the {@link Receiver}; the chain stays usable after it.
 */
public abstract class Chain implements AutoCloseable {
  protected Chain() {}

  /** Feeds a record that holds only these bytes, as its attachment. */
  public Outcome process(byte[] body) throws IOException {
    Record input = new Record();
    input.put(Fields.ATTACHMENT_BODY, body);
    return process(input);
  }

  /** Feeds a record, which the commands may change. */
  public abstract Outcome process(Record input) throws IOException;

  public void begin() throws IOException {
    announce(Notifications::notifyBeginTransaction);
  }

  public void startSession() throws IOException {
    announce(Notifications::notifyStartSession);
  }

  public void commit() throws IOException {
    announce(Notifications::notifyCommitTransaction);
  }

  public void rollback() throws IOException {
    announce(Notifications::notifyRollbackTransaction);
  }

  @Override
  public void close() throws IOException {
    announce(Notifications::notifyShutdown);
  }

  /** Gives the first command a notification. */
  protected abstract void announce(Consumer<Command> notification) throws IOException;
}
