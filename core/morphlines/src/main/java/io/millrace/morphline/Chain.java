package io.millrace.morphline;

import com.typesafe.config.Config;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.Flow;
import io.millrace.morphline.host.Host;
import java.io.IOException;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.base.Notifications;

/**
 * The commands of one morphline, for one thread at a time. An {@link IOException} comes only from
 * the {@link Receiver}; the chain stays usable after it.
 */
public final class Chain implements AutoCloseable {
  private final Flow flow = new Flow();
  private final Command first;

  Chain(Compilation compilation, Config config) {
    first = new Host(compilation, flow).build(config);
  }

  Chain deliveringTo(Receiver receiver) {
    flow.deliverTo(receiver);
    return this;
  }

  /** Feeds a record that holds only these bytes, as its attachment. */
  public Outcome process(byte[] body) throws IOException {
    Record input = new Record();
    input.put(Fields.ATTACHMENT_BODY, body);
    return process(input);
  }

  /** Feeds a record, which the commands may change. */
  public Outcome process(Record input) throws IOException {
    return flow.process(first, input);
  }

  public void begin() throws IOException {
    flow.announce(() -> Notifications.notifyBeginTransaction(first));
  }

  public void startSession() throws IOException {
    flow.announce(() -> Notifications.notifyStartSession(first));
  }

  public void commit() throws IOException {
    flow.announce(() -> Notifications.notifyCommitTransaction(first));
  }

  public void rollback() throws IOException {
    flow.announce(() -> Notifications.notifyRollbackTransaction(first));
  }

  @Override
  public void close() throws IOException {
    flow.announce(() -> Notifications.notifyShutdown(first));
  }
}
