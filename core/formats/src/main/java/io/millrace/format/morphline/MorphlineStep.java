package io.millrace.format.morphline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.millrace.chunk.BadInputException;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Envelope;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Row;
import io.millrace.format.RecordValues;
import io.millrace.format.hbase.HBaseFormat;
import io.millrace.morphline.Chain;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.Outcome;
import io.millrace.morphline.Receiver;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/**
 * Stands between a decoder and its listener, and gives the listener what a morphline makes of each
 * event.
 */
public final class MorphlineStep implements Decoder.Listener, Closeable {
  private final MorphlineSpec script;
  private final Supplier<Morphline> morphline;
  private final Event decoded;
  private final Event event;
  private final Decoder.Listener listener;

  /**
   * Whether the decoded fields join each record after the commands, as the key of an HBase row
   * does.
   */
  private final boolean fieldsComeLast;

  private final List<Result> results = new ArrayList<>();
  private @Nullable Chain chain;
  private byte[] input = {};

  /** One thing that came of an input. */
  private sealed interface Result {}

  private record Gave(Record record) implements Result {}

  private record Loaded(Row row) implements Result {}

  private record Failed(Failure failure) implements Result {}

  /** The decoder fills {@code decoded}, and the listener reads {@code event}. */
  public MorphlineStep(
      Pipeline pipeline,
      Supplier<Morphline> morphline,
      Event decoded,
      Event event,
      Decoder.Listener listener) {
    script = requireNonNull(pipeline.transforms().morphline());
    this.morphline = morphline;
    this.decoded = decoded;
    this.event = event;
    this.listener = listener;
    fieldsComeLast = pipeline.format() instanceof HBaseFormat;
  }

  /** A batch of input is one transaction of the morphline. */
  public void begin(byte[] bytes) {
    input = bytes;
    decoded.forgetDiscovered();
    if (chain == null) {
      chain = morphline.get().start(new Collecting());
    }
    notify(Chain::begin);
  }

  public void commit() {
    notify(Chain::commit);
    decoded.clear();
    pass(0, 0, 0, true);
    input = new byte[0];
  }

  @Override
  public void onEvent(int from, int to) {
    Outcome outcome;
    try {
      Record record = record(from, to);
      requireNonNull(chain).startSession();
      outcome = chain.process(record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long dropped =
        outcome.dropped() + (script.loadsSolr() && results.isEmpty() ? outcome.emitted() : 0);
    pass(from, to, dropped, results.size() + dropped > 1);
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    listener.onReject(from, to, reason);
  }

  @Override
  public void onRow(int from, int to, Row row) {
    listener.onRow(from, to, row);
  }

  @Override
  public void close() throws IOException {
    if (chain != null) {
      chain.close();
    }
  }

  private Record record(int from, int to) {
    Record record = new Record();
    script.fields().forEach(record::put);
    Envelope envelope = listener.envelope();
    for (Envelope.Entry header :
        envelope == null ? List.<Envelope.Entry>of() : envelope.headers()) {
      if (header.value() != null) {
        record.put(header.name(), new String(header.value(), UTF_8));
      }
    }
    if (script.needsBaseId() && !record.getFields().containsKey(Fields.BASE_ID)) {
      record.put(Fields.BASE_ID, listener.origin(from));
    }
    if (script.takesBytes()) {
      record.put(Fields.ATTACHMENT_BODY, attachment(from, to));
      record.putIfAbsent(Fields.ATTACHMENT_CHARSET, UTF_8.name());
      return record;
    }
    decoded.finish();
    for (Field field : decoded.discovered()) {
      if (!fieldsComeLast || RecordValues.isAttachment(field.name())) {
        RecordValues.addTo(record, field.name(), field.value());
      }
    }
    return record;
  }

  /** The line that its reader will ignore has been cut off already, so it is given another. */
  private byte[] attachment(int from, int to) {
    int lead = script.ignoresFirstLine() ? 2 : 0;
    byte[] bytes = new byte[lead + to - from];
    if (lead > 0) {
      bytes[0] = '-';
      bytes[1] = '\n';
    }
    System.arraycopy(input, from, bytes, lead, to - from);
    return bytes;
  }

  /**
   * The reject of one of {@code several} records keeps that record, since replaying the input would
   * repeat the others.
   */
  private void pass(int from, int to, long dropped, boolean several) {
    for (Result result : results) {
      if (result instanceof Gave gave) {
        listener.setPart(several ? () -> RecordValues.describe(gave.record) : null);
        offer(gave.record, from, to);
      } else if (result instanceof Loaded loaded) {
        listener.setPart(several ? () -> loaded.row.toString().getBytes(UTF_8) : null);
        listener.onRow(from, to, loaded.row);
      } else if (result instanceof Failed failed) {
        listener.setPart(several ? () -> RecordValues.describe(failed.failure.record()) : null);
        listener.onReject(
            from,
            to,
            new BadEventException(
                BadEventException.Kind.TRANSFORM,
                Ascii.truncate(failed.failure.reason(), 500, "...")));
      }
    }
    results.clear();
    listener.setPart(null);
    listener.onDropped(dropped);
  }

  private void offer(Record record, int from, int to) {
    try {
      event.clear();
      record
          .getFields()
          .asMap()
          .forEach(
              (name, values) ->
                  event.put(
                      RecordValues.isAttachment(name) ? null : name,
                      RecordValues.toField((List<?>) values)));
      if (fieldsComeLast) {
        decoded.discovered().stream()
            .filter(
                field ->
                    !RecordValues.isAttachment(field.name())
                        && !record.getFields().containsKey(field.name()))
            .forEach(field -> event.put(field.name(), field.value()));
      }
      listener.onEvent(from, to);
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
    }
  }

  private void notify(Notification notification) {
    try {
      notification.sendTo(requireNonNull(chain));
    } catch (IOException | RuntimeException e) {
      throw new BadInputException(
          "the morphline failed on a notification: " + Throwables.getRootCause(e));
    }
  }

  private interface Notification {
    void sendTo(Chain chain) throws IOException;
  }

  private final class Collecting implements Receiver {
    @Override
    public void accept(Record record) {
      if (!script.loadsSolr()) {
        results.add(new Gave(record.copy()));
      }
    }

    @Override
    public void reject(Failure failure) {
      results.add(new Failed(failure));
    }

    @Override
    public void load(SolrLocator target, SolrUpdate update) {
      results.add(new Loaded(new Row.ForSolr(target, update)));
    }
  }
}
