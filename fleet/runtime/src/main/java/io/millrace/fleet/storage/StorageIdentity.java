package io.millrace.fleet.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.catalog.Manifests;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Identity;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.storage.CheckedStorage;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/**
 * Ties a fleet to its deep storage. The first write leaves a marker file there, and the fleet's
 * topics remember its name.
 */
final class StorageIdentity implements CheckedStorage.Check {
  private static final String KEY = "storage";
  private static final String FOLDER = "_millrace/";

  private final Supplier<DeepStorage> storage;
  private final Table<Identity> identities;
  private final Table<PipelineState> states;

  StorageIdentity(
      Supplier<DeepStorage> storage, Table<Identity> identities, Table<PipelineState> states) {
    this.storage = storage;
    this.identities = identities;
    this.states = states;
  }

  @Override
  public void verify() throws IOException {
    var unused = isClaimed();
  }

  @Override
  public void claim() throws IOException {
    if (!isClaimed()) {
      mark();
    }
  }

  /** Throws if the fleet has a marker, and the storage lacks it. */
  private boolean isClaimed() throws IOException {
    if (identities.values().get(KEY) instanceof Identity.OfStorage known
        && exists(known.marker())) {
      return true;
    }
    // Of replicas that marked it at once, the last one counts.
    if (!(fromKafka(identities::refresh).get(KEY) instanceof Identity.OfStorage latest)) {
      return false;
    }
    if (!exists(latest.marker())) {
      throw another("its marker " + storage.get().location(latest.marker()));
    }
    return true;
  }

  private synchronized void mark() throws IOException {
    if (isClaimed()) {
      return;
    }
    if (!hasWhatWasPublished()) {
      throw another("the catalogs that the fleet has published");
    }
    String marker = FOLDER + UUID.randomUUID();
    storage
        .get()
        .write(
            marker,
            out -> {
              out.write("Millrace knows its deep storage by this file. Keep it.\n".getBytes(UTF_8));
              return marker;
            });
    var unused =
        fromKafka(
            () -> {
              identities.put(Map.of(KEY, new Identity.OfStorage(marker)));
              return identities.refresh();
            });
  }

  private boolean hasWhatWasPublished() throws IOException {
    List<String> published =
        fromKafka(states::refresh).values().stream()
            .filter(state -> state.counts().get(Counter.SEGMENTS_STORED) > 0)
            .map(state -> state.id().datasource())
            .distinct()
            .toList();
    for (String datasource : published) {
      if (new Manifests(storage.get()).load(datasource).number() > 0) {
        return true;
      }
    }
    return published.isEmpty();
  }

  private boolean exists(String path) throws IOException {
    try {
      storage.get().open(path).close();
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private static IOException another(String missing) {
    return new IOException(
        "deep storage is gone, or is not this fleet's: it lacks %s. Mount or restore it; another storage needs a new fleet or --data-dir"
            .formatted(missing));
  }

  /** Callers wait out an {@link IOException}, and would blame their data for another. */
  private static <T> T fromKafka(Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (KafkaException e) {
      throw new IOException("cannot ask Kafka which deep storage is the fleet's", e);
    }
  }
}
