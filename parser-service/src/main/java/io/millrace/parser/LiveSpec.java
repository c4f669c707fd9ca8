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
import org.jspecify.annotations.Nullable;

/** A stream's spec, which may be replaced at any time. */
interface LiveSpec {
  PipelineId id();

  /** As it was last read. */
  Pipeline pipeline();

  void refresh();

  /** The epoch whose segments are open, if the coordinator has begun one. */
  @Nullable Long openEpoch();

  /** Waits for a server until the spec changes, which may name another or stop the stream. */
  RetryPolicy waitingFor(String server);

  /** The one in the specs topic. */
  record Stored(PipelineId id, Specs specs, FollowedTable<LiveStream> streams, Lifecycle lifecycle)
      implements LiveSpec {
    @Override
    public @Nullable Long openEpoch() {
      LiveStream stream = streams.values().get(id.datasource());
      return stream == null ? null : stream.epoch();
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
