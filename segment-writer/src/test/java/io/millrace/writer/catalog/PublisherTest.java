package io.millrace.writer.catalog;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifest;
import io.millrace.fleet.coordination.CatalogStorage;
import io.millrace.fleet.coordination.PendingWrite;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.Problems;
import io.millrace.storage.LocalStorage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublisherTest {
  private final BlockingQueue<Message.Written> written = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> announced = new LinkedBlockingQueue<>();
  @TempDir private Path folder;

  @Test
  void aDatasourceWhoseStorageFailsIsParkedAloneAndKeepsItsOrder() throws Exception {
    Path inTheWay = Files.createFile(folder.resolve("broken"));
    try (Publisher publisher =
        new Publisher(new LocalStorage(folder), written::add, new Problems(announced::add))) {
      CatalogStorage storage = publisher.open();
      storage.write(commit("broken", 1));
      storage.write(commit("broken", 2));
      storage.write(commit("healthy", 1));

      assertThat(next(written).datasource()).isEqualTo("healthy");
      assertThat(next(announced))
          .startsWith("publishing of broken: ")
          .endsWith("waiting to try again");

      CompletableFuture<Catalog> catalog = storage.load("healthy", 1);
      Files.delete(inTheWay);

      assertThat(List.of(next(written).offset(), next(written).offset())).containsExactly(1L, 2L);
      assertThat(next(announced)).isEqualTo("publishing of broken: resolved");
      assertThat(catalog.join().number()).isEqualTo(1);
      assertThat(publisher.catalogs()).isEqualTo(1);
      storage.close();
      assertThat(publisher.catalogs()).isZero();
    }
  }

  private static PendingWrite commit(String datasource, long number) {
    return new PendingWrite(
        number,
        new Message.Commit(PipelineId.stream(datasource), Counts.NONE),
        Compressed.write(new Manifest(Manifest.FORMAT, datasource, number, null, List.of(), null)));
  }

  private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
    return requireNonNull(queue.poll(1, TimeUnit.MINUTES));
  }
}
