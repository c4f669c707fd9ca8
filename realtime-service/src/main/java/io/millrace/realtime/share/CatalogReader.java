package io.millrace.realtime.share;

import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.hold.CatalogView;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads catalogs in the background.
 *
 * @param threads has one for each reading, so that storage which hangs holds up no other datasource
 * @param changed is run after each
 */
public record CatalogReader(
    Function<String, CatalogView> catalogs, BlockFeed feed, Executor threads, Runnable changed) {
  void read(
      String datasource,
      @Nullable CatalogView known,
      Consumer<CatalogView> result,
      Consumer<Throwable> failure) {
    threads.execute(
        () -> {
          try {
            CatalogView view = catalogs.apply(datasource);
            // A published segment that seemed to lack rows would be withdrawn.
            if (known != null && view.commit() > known.commit() && !feed.awaitEnds()) {
              throw new IllegalStateException(
                  "the topics have not been read as far as its last commit");
            }
            result.accept(view);
          } catch (RuntimeException | OutOfMemoryError e) {
            failure.accept(e);
          }
          changed.run();
        });
  }
}
