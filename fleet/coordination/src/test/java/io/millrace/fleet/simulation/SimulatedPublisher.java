package io.millrace.fleet.simulation;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifests;
import io.millrace.fleet.coordination.CatalogStorage;
import io.millrace.fleet.coordination.PendingWrite;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Does one coordinator's reads and writes of deep storage, a step at a time. After its coordinator
 * has gone it may still finish the write that it was at, as a frozen process would.
 */
final class SimulatedPublisher implements CatalogStorage {
  private final SimulatedKafka kafka;
  private final DeepStorage storage;
  private final List<Load> loads = new ArrayList<>();
  private final ListMultimap<String, PendingWrite> writes = LinkedListMultimap.create();

  private record Load(String datasource, long atLeast, CompletableFuture<Catalog> result) {}

  SimulatedPublisher(SimulatedKafka kafka, DeepStorage storage) {
    this.kafka = kafka;
    this.storage = storage;
  }

  @Override
  public CompletableFuture<Catalog> load(String datasource, long atLeast) {
    loads.add(new Load(datasource, atLeast, new CompletableFuture<>()));
    return Iterables.getLast(loads).result;
  }

  @Override
  public void write(PendingWrite write) {
    writes.put(write.datasource(), write);
  }

  @Override
  public void close() {
    loads.clear();
    for (String datasource : List.copyOf(writes.keySet())) {
      writes.replaceValues(datasource, List.of(writes.get(datasource).get(0)));
    }
  }

  /** Tries each load, and each datasource's first write. Returns whether any succeeded. */
  boolean step(boolean answersTwice) {
    boolean done = loads.removeIf(this::tryToLoad);
    for (String datasource : List.copyOf(writes.keySet())) {
      done |= tryToWrite(writes.get(datasource), answersTwice);
    }
    return done;
  }

  private boolean tryToLoad(Load load) {
    try {
      Catalog catalog = new Manifests(storage).load(load.datasource);
      return catalog.number() >= load.atLeast && load.result.complete(catalog);
    } catch (IOException e) {
      return false;
    }
  }

  private boolean tryToWrite(List<PendingWrite> queue, boolean again) {
    try {
      kafka.tell(queue.get(0).datasource(), queue.get(0).carryOut(storage));
    } catch (IOException e) {
      return false;
    }
    if (!again) {
      queue.remove(0);
    }
    return true;
  }
}
