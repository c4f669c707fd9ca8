package io.millrace.ingest;

import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.format.BadEventException;
import io.millrace.format.Chunk;
import io.millrace.format.Decoder;
import io.millrace.format.Event;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import java.util.ArrayList;
import java.util.List;

/** Turns batches of a pipeline's input into blocks. It holds no rows between calls. */
public final class Ingester {
  /** Takes rows that all belong to one segment interval. */
  public interface Sink {
    void accept(Interval interval, Rows rows);
  }

  private final Pipeline pipeline;
  private final Event event;
  private final TransformedEvent transformed;

  public Ingester(Pipeline pipeline) {
    this.pipeline = pipeline;
    Columns.Discovery discovery = pipeline.columns().discovery();
    event =
        new Event(
            pipeline.inputFields(),
            name -> discovery != null && !discovery.excluded().contains(name));
    transformed = new TransformedEvent(pipeline, event);
  }

  /** Reads part of a file. */
  public Outcome ingest(Chunk chunk, Sink sink) {
    int length = chunk.bytes().length;
    if (chunk.place().content() != Chunk.Content.EVENTS) {
      String reason = "the event is over the limit of " + (Limits.EVENT_BYTES >> 20) + " MiB";
      int events = chunk.place().content() == Chunk.Content.OVERSIZED_EVENT ? 1 : 0;
      return new Outcome(
          events,
          0,
          events,
          List.of(new Outcome.Rejection(0, length, BadEventException.Kind.LIMIT, reason)),
          List.of());
    }
    Batch batch = new Batch(sink);
    Decoder.of(pipeline, chunk.bytes(), chunk.place().header(), event, batch).decode(0, length);
    return batch.finish();
  }

  /** Reads records that lie end to end. One that holds no event counts as filtered. */
  public Outcome ingest(byte[] records, int start, int[] ends, Sink sink) {
    Batch batch = new Batch(sink);
    Decoder decoder = Decoder.of(pipeline, records, null, event, batch);
    int from = start;
    for (int to : ends) {
      long before = batch.read;
      decoder.decode(from, to);
      if (batch.read == before) {
        batch.read++;
        batch.filtered++;
      }
      from = to;
    }
    return batch.finish();
  }

  private final class Batch implements Decoder.Listener {
    private final Sink sink;
    private final List<Outcome.Rejection> rejections = new ArrayList<>();
    private final NulledValues nulled = new NulledValues();
    private BlockBuilder block;
    private long read;
    private long filtered;

    Batch(Sink sink) {
      this.sink = sink;
      event.forgetDiscovered();
      block = newBlock();
    }

    @Override
    public void onEvent() {
      long time = transformed.next();
      if (!transformed.passesFilter() || !block.add(time)) {
        filtered++;
      } else if (block.isFull()) {
        block.emit(sink);
        block = newBlock();
      }
      read++;
    }

    @Override
    public void onReject(int from, int to, BadEventException reason) {
      read++;
      rejections.add(new Outcome.Rejection(from, to, reason.kind(), reason.reason()));
    }

    Outcome finish() {
      block.emit(sink);
      event.forgetDiscovered();
      return new Outcome(read, filtered, rejections.size(), rejections, nulled.list());
    }

    private BlockBuilder newBlock() {
      return new BlockBuilder(pipeline, transformed, event.discovered(), nulled);
    }
  }
}
