package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.EncodedBlock;
import io.millrace.fleet.window.Staged;
import io.millrace.partition.ScratchFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A scratch copy of the blocks of some attempts. The first that needs it fills it, in one pass. */
final class Spool {
  private final BlockLog log;
  private final Path folder;
  private final SortedSet<Long> offsets = new TreeSet<>();
  private final AtomicInteger users;
  private final Map<Long, EncodedBlock.Source> byOffset = new HashMap<>();
  private volatile @Nullable ScratchFile scratch;

  Spool(BlockLog log, Path folder, List<BuildAttempt> attempts) {
    this.log = log;
    this.folder = folder;
    users = new AtomicInteger(attempts.size());
    attempts.stream()
        .flatMap(attempt -> attempt.batches().stream())
        .flatMap(batch -> batch.slices().stream())
        .forEach(slice -> offsets.add(slice.block().offset()));
  }

  synchronized void fill(BuildAttempt attempt) throws IOException {
    attempt.checkCancelled();
    if (scratch != null) {
      return;
    }
    ScratchFile copy = new ScratchFile(folder);
    try {
      log.read(
          attempt.partition(),
          offsets,
          (offset, block) -> {
            attempt.checkCancelled();
            byOffset.put(offset, copy.append(block));
          });
      scratch = copy;
    } finally {
      if (scratch == null) {
        byOffset.clear();
        copy.close();
      }
    }
  }

  /** Names a block for people. */
  String origin(int partition, Staged block) {
    return log.name() + "-" + partition + "@" + block.offset();
  }

  boolean has(Staged block) {
    return byOffset.containsKey(block.offset());
  }

  /** Failures to read are {@link UncheckedIOException}s. */
  EncodedBlock.Source source(Staged block) {
    return requireNonNull(byOffset.get(block.offset()));
  }

  /** Each attempt calls this once, and the last frees the disk. */
  void leave() {
    if (users.decrementAndGet() == 0) {
      IOUtils.closeQuietly(scratch);
    }
  }
}
