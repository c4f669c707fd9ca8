package io.millrace.fleet.coordination;

import io.millrace.catalog.Catalog;
import java.util.concurrent.CompletableFuture;

/** Deep storage, as a coordinator uses it. No method waits, and what fails is tried again. */
public interface CatalogStorage {
  /** Completes once deep storage has every commit of a datasource up to a number. */
  CompletableFuture<Catalog> load(String datasource, long atLeast);

  /**
   * Carries out a write after the datasource's earlier ones, and then sends the coordinator its
   * {@link Message.Written}.
   */
  void write(PendingWrite write);

  /** Gives up what has not been done. */
  void close();
}
