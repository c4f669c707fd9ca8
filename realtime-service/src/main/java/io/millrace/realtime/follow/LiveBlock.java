package io.millrace.realtime.follow;

import static java.util.Objects.requireNonNull;

import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import java.nio.ByteBuffer;

/** A block that has a {@link LiveOrigin}, and where it was read. */
public record LiveBlock(Hop hop, int partition, long offset, Message.Run run, ByteBuffer bytes) {
  public String datasource() {
    return run.flow().id().datasource();
  }

  public LiveOrigin origin() {
    return requireNonNull(run.live());
  }
}
