package io.millrace.fleet.rejects;

import com.google.common.io.CountingOutputStream;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.RejectFile;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageWrite;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a file of rejects, and sums them up for the catalog. */
public final class RejectWriter {
  private static final int MAX_GROUPS = 20;
  private static final int MAX_REASON = 300;

  private final DataOutputStream out;
  private final Map<RejectFile.Group, Long> groups = new LinkedHashMap<>();
  private final List<Inputs> inputs = new ArrayList<>();
  private boolean summarized = true;
  private long count;

  /** Hands over the rejects. It may be asked twice. */
  public interface Content {
    void forEach(IOConsumer<Reject> target) throws IOException;
  }

  private RejectWriter(OutputStream target) {
    out = new DataOutputStream(target);
  }

  /** Writes under a new name. Any failure of the storage is an {@link IOException}. */
  public static RejectFile upload(
      DeepStorage storage,
      String datasource,
      BlockContext.Rejects shared,
      long time,
      Content content)
      throws IOException {
    String path = RejectFile.newPath(datasource);
    return StorageWrite.of(
        storage,
        path,
        target -> {
          try (CountingOutputStream unzipped =
              new CountingOutputStream(
                  new BufferedOutputStream(
                      new GZIPOutputStream(CloseShieldOutputStream.wrap(target), 64 << 10),
                      64 << 10))) {
            RejectWriter writer = new RejectWriter(unzipped);
            content.forEach(writer::add);
            return new RejectFile(
                path,
                shared.kind(),
                time,
                writer.count,
                unzipped.getCount(),
                shared.rejecter(),
                Inputs.spanning(writer.inputs),
                writer.groups());
          }
        });
  }

  private void add(Reject reject) throws IOException {
    reject.writeTo(out);
    count += Math.max(1, reject.events());
    inputs.add(reject.input());
    // Joined from time to time, so that they take little memory.
    if (inputs.size() == 10_000) {
      Inputs soFar = Inputs.spanning(inputs);
      inputs.clear();
      inputs.add(soFar);
    }
    if (summarized) {
      RejectFile.Group group = reject.group();
      groups.merge(group, reject.events(), Long::sum);
      summarized = groups.size() <= MAX_GROUPS && group.reason().length() <= MAX_REASON;
    }
  }

  private @Nullable List<RejectFile.Group> groups() {
    return summarized
        ? groups.entrySet().stream().map(each -> each.getKey().counting(each.getValue())).toList()
        : null;
  }
}
