package io.millrace.catalog;

import static java.util.Objects.requireNonNullElseGet;

import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * The published catalogs, for threads that read them. Failures are {@link UncheckedIOException}s.
 */
public final class Catalogs {
  private final Manifests manifests;
  private final Map<String, AtomicReference<Catalog>> known = new ConcurrentHashMap<>();

  public Catalogs(DeepStorage storage) {
    manifests = new Manifests(storage);
  }

  /** Answers from what deep storage holds now. The answer must not refer to the catalog itself. */
  public <T> T latest(String datasource, Function<Catalog, T> question) {
    return ask(
        datasource,
        true,
        catalog -> {
          if (catalog.number() == 0) {
            // Anyone may ask about any name.
            known.remove(datasource);
          }
          return question.apply(catalog);
        });
  }

  /** Whether deep storage has a commit of the datasource now. */
  public boolean has(String datasource) {
    return latest(datasource, Catalog::number) > 0;
  }

  /** Answers from what was last read. */
  public <T> T cached(String datasource, Function<Catalog, T> question) {
    return ask(datasource, false, question);
  }

  private <T> T ask(String datasource, boolean refresh, Function<Catalog, T> question) {
    AtomicReference<Catalog> holder =
        known.computeIfAbsent(datasource, name -> new AtomicReference<>());
    synchronized (holder) {
      Catalog catalog = holder.get();
      try {
        if (refresh || catalog == null) {
          long seen = catalog == null ? 0 : catalog.number();
          catalog = manifests.follow(requireNonNullElseGet(catalog, () -> new Catalog(datasource)));
          if (catalog.number() < seen) {
            throw manifests.lacking(datasource, seen);
          }
          holder.set(catalog);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return question.apply(catalog);
    }
  }
}
