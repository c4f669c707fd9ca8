package io.millrace.connector;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import jakarta.ws.rs.ClientErrorException;
import java.time.Clock;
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
  private final Clock clock;

  private record Key(PipelineId stream, String id) {}

  private record Use(long body, Instant until) {
    boolean standsAt(Instant now) {
      return now.isBefore(until);
    }
  }

  RecentKeys(Clock clock) {
    this.clock = clock;
  }

  void refuseReuse(PipelineId stream, Delivery request) {
    Use use = request.id() == null ? null : uses.getIfPresent(new Key(stream, request.id()));
    if (use != null && use.standsAt(clock.instant()) && use.body != hash(request)) {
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
              new Use(hash(request), clock.instant().plus(window)),
              (first, next) -> first.standsAt(clock.instant()) ? first : next);
    }
  }

  private static long hash(Delivery request) {
    return Hashing.farmHashFingerprint64().hashBytes(request.body()).asLong();
  }
}
