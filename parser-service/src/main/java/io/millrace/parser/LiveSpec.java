package io.millrace.parser;

import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.FollowedTable;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.sink.RetryPolicy;
import java.util.concurrent.atomic.AtomicReference;

/** A stream's spec, which may be replaced at any time. */
interface LiveSpec {
  PipelineId id();

  /** As it was last read. */
  Pipeline pipeline();

  void refresh();

  /** What the coordinator last said of the stream's epochs. */
  LiveStream told();

  /** Waits for a server until the spec changes, which may name another or stop the stream. */
  RetryPolicy waitingFor(String server);

  /** The one in the specs topic. */
  record Stored(PipelineId id, Specs specs, FollowedTable<LiveStream> streams, Lifecycle lifecycle)
      implements LiveSpec {
    @Override
    public LiveStream told() {
      return streams.values().getOrDefault(id.datasource(), LiveStream.NONE);
    }

    @Override
    public Pipeline pipeline() {
      return specs.pipeline(id);
    }

    @Override
    public void refresh() {
      specs.refresh();
    }

    @Override
    public RetryPolicy waitingFor(String server) {
      AtomicReference<StoredSpec> seen = new AtomicReference<>(specs.get(id));
      return lifecycle.retryPolicy(
          server + " of " + id.datasource(),
          () -> {
            StoredSpec now = specs.get(id);
            return seen.getAndSet(now).equals(now)
                && !(now instanceof StreamSpec stream && stream.suspended());
          });
    }
  }
}
