package io.millrace.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import io.millrace.columns.Interval;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.parquet.ParquetCopy;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How a catalog compares with what deep storage holds.
 *
 * @param faults files that are missing, damaged, or not as the catalog says
 * @param orphans files that nothing refers to: uploads under way, or left for the sweep
 */
public record Verification(
    String datasource,
    long commit,
    int files,
    long rows,
    List<String> faults,
    List<String> orphans) {
  /** Opens every file that is listed or kept for a rollback. */
  public static Verification of(String datasource, DeepStorage storage) throws IOException {
    Manifests manifests = new Manifests(storage);
    Catalog catalog = manifests.load(datasource);
    Set<SegmentFile> files = catalog.referenced();
    Map<String, String> faults = new LinkedHashMap<>();
    long rows = 0;
    for (SegmentFile file : files) {
      try (SegmentReader segment = file.open(storage)) {
        long found = segment.count(Interval.ETERNITY);
        rows += found;
        if (!file.isAdopted()
            && (found != file.rows() || segment.count(file.rowTimes()) != found)) {
          faults.put(
              file.path(),
              "has %,d rows, where the catalog says %,d in %s"
                  .formatted(found, file.rows(), file.rowTimes()));
        }
        if (file.hasParquet()
            && ParquetCopy.countRows(storage, SegmentFile.parquetPath(file.path())) != found) {
          faults.put(file.path(), "has a Parquet copy that is missing or damaged");
        }
      } catch (IOException | RuntimeException e) {
        faults.put(file.path(), describe(e));
      }
    }
    Collection<RejectFile> rejects = catalog.referencedRejects().values();
    for (RejectFile file : rejects) {
      try (InputStream in = file.open(storage)) {
        long found = ByteStreams.exhaust(in);
        if (found != file.bytes()) {
          faults.put(
              file.path(),
              "has %,d bytes, where the catalog says %,d".formatted(found, file.bytes()));
        }
      } catch (IOException | RuntimeException e) {
        faults.put(file.path(), describe(e));
      }
    }
    List<String> stored =
        SegmentFile.stored(storage, datasource).stream().map(DeepStorage.Entry::path).toList();
    // A running fleet may have deleted or listed files in the meantime.
    catalog = manifests.follow(catalog);
    new Tidying(catalog, 0).unreferenced(List.copyOf(faults.keySet())).forEach(faults::remove);
    return new Verification(
        datasource,
        catalog.number(),
        files.size() + rejects.size(),
        rows,
        faults.entrySet().stream().map(fault -> fault.getKey() + " " + fault.getValue()).toList(),
        new Tidying(catalog, 0).unreferenced(stored));
  }

  private static String describe(Exception failure) {
    return failure instanceof NoSuchFileException
        ? "is missing"
        : "cannot be read: "
            + requireNonNullElse(Throwables.getRootCause(failure).getMessage(), "it is cut short");
  }
}
