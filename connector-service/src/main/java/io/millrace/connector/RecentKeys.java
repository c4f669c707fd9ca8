package io.millrace.connector;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import jakarta.ws.rs.ClientErrorException;
import java.time.Duration;
import java.time.Instant;

/**
 * The idempotency keys of this replica's latest requests. Only the parser knows them all, but it
 * cannot tell a sender that has used one for two bodies.
 */
final class RecentKeys {
  private static final int MAX_KEYS = 20_000;
  private static final int UNPROCESSABLE_CONTENT = 422;

  private final Cache<Key, Use> uses = CacheBuilder.newBuilder().maximumSize(MAX_KEYS).build();

  private record Key(PipelineId stream, String id) {}

  private record Use(long body, Instant until) {
    boolean stands() {
      return Instant.now().isBefore(until);
    }
  }

  void refuseReuse(PipelineId stream, Delivery request) {
    Use use = request.id() == null ? null : uses.getIfPresent(new Key(stream, request.id()));
    if (use != null && use.stands() && use.body != hash(request)) {
      throw new ClientErrorException(
          "no event was taken: this idempotency key came with another body; give each request a key of its own",
          UNPROCESSABLE_CONTENT);
    }
  }

  /** As in the parser, the first body keeps the key. */
  void remember(PipelineId stream, Delivery request, Duration window) {
    if (request.id() != null) {
      uses.asMap()
          .merge(
              new Key(stream, request.id()),
              new Use(hash(request), Instant.now().plus(window)),
              (first, next) -> first.stands() ? first : next);
    }
  }

  private static long hash(Delivery request) {
    return Hashing.farmHashFingerprint64().hashBytes(request.body()).asLong();
  }
}
