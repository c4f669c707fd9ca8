package io.millrace.druid.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.druid.query.QueryException;
import org.apache.druid.query.lookup.ImmutableLookupMap;
import org.apache.druid.query.lookup.LookupExtractor;
import org.apache.druid.query.lookup.LookupExtractorFactory;
import org.apache.druid.query.lookup.LookupExtractorFactoryContainer;
import org.apache.druid.query.lookup.LookupExtractorFactoryContainerProvider;
import org.apache.druid.query.lookup.LookupIntrospectHandler;
import org.jspecify.annotations.Nullable;

/**
 * Copies of Druid's lookups. One that is in use is read again in the background every half minute,
 * and none is used once it is two minutes old.
 */
final class Lookups implements LookupExtractorFactoryContainerProvider, AutoCloseable {
  /** For all lookups together. Those that were used longest ago make room. */
  private static final int MAX_BYTES = 64 << 20;

  /** Two strings, and their places in a map. */
  private static final int ENTRY_BYTES = 112;

  private final Brokers brokers;
  private final ExecutorService refresher =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("lookups").setDaemon(true).build());
  private final LoadingCache<String, Copy> copies;

  Lookups(Brokers brokers, Clock clock) {
    this.brokers = brokers;
    this.copies =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .ticker(
                new Ticker() {
                  @Override
                  public long read() {
                    return TimeUnit.MILLISECONDS.toNanos(clock.millis());
                  }
                })
            .refreshAfterWrite(Duration.ofSeconds(30))
            .expireAfterWrite(Duration.ofMinutes(2))
            .maximumWeight(MAX_BYTES)
            .<String, Copy>weigher((name, copy) -> copy.bytes)
            .build(CacheLoader.asyncReloading(CacheLoader.from(this::load), refresher));
  }

  LookupExtractor named(String name) {
    try {
      return copies.getUnchecked(name).get();
    } catch (UncheckedExecutionException e) {
      throw Failures.of(e);
    }
  }

  private Copy load(String name) {
    String problem = "no Broker is known";
    try {
      for (URI broker : brokers.addresses().get()) {
        try {
          return load(name, broker);
        } catch (IOException e) {
          problem = "the Broker at " + broker.getAuthority() + " failed: " + e.getMessage();
        }
      }
    } catch (UncheckedIOException e) {
      problem = String.valueOf(Throwables.getRootCause(e).getMessage());
    }
    throw new QueryFailure(
        500,
        QueryException.UNKNOWN_EXCEPTION_ERROR_CODE,
        "Millrace's realtime service cannot read the lookup \"%s\": %s".formatted(name, problem),
        null);
  }

  private Copy load(String name, URI broker) throws IOException {
    Map<String, String> entries = new HashMap<>();
    AtomicLong bytes = new AtomicLong(ENTRY_BYTES);
    brokers.read(
        broker,
        name,
        (key, value) -> {
          if (bytes.addAndGet(ENTRY_BYTES + key.length() + (value == null ? 0L : value.length()))
              > MAX_BYTES) {
            throw QueryFailure.unsupported(
                "the lookup \"%s\", which takes more than %d MiB".formatted(name, MAX_BYTES >> 20));
          }
          entries.put(key, value);
        });
    // A Broker applies an injective lookup itself, after merging, and sends us a query without it.
    return new Copy(
        ImmutableLookupMap.fromMap(entries).asLookupExtractor(false, () -> name.getBytes(UTF_8)),
        bytes.intValue());
  }

  @Override
  public Optional<LookupExtractorFactoryContainer> get(String name) {
    return Optional.of(new LookupExtractorFactoryContainer("", new Copy(named(name), 0)));
  }

  @Override
  public Set<String> getAllLookupNames() {
    return copies.asMap().keySet();
  }

  @Override
  public String getCanonicalLookupName(String name) {
    return name;
  }

  @Override
  public void close() {
    refresher.shutdownNow();
  }

  private record Copy(LookupExtractor get, int bytes) implements LookupExtractorFactory {
    @Override
    public boolean start() {
      return true;
    }

    @Override
    public boolean close() {
      return true;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    public boolean replaces(@Nullable LookupExtractorFactory other) {
      return true;
    }

    @Override
    public @Nullable LookupIntrospectHandler getIntrospectHandler() {
      return null;
    }

    @Override
    public void awaitInitialization() {}

    @Override
    public boolean isInitialized() {
      return true;
    }
  }
}
