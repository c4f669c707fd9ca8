package io.millrace.kudu;

import com.google.common.base.Splitter;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.time.Duration;
import java.util.List;

/** A table of Kudu. The time-out is that of each request. */
public record TableAddress(List<String> masters, String name, Duration timeout) {
  private static final int MAX_SECONDS = 86_400;

  static TableAddress read(SpecNode spec, Duration timeout) {
    spec.refuseIfSet("haveKerberos", "a login by keytab is not supported");
    spec.accept("kerberosPrincipal", "kerberosKeytabFilePath");
    SpecNode address = spec.require("masterAddress");
    List<String> masters =
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .splitToStream(address.text())
            .map(host -> ExternalResources.withPort(host, 7051))
            .toList();
    if (masters.isEmpty()) {
      throw address.refusal("names no master");
    }
    masters.forEach(master -> address.needs(RequiredAccess.Kind.HOST, master));
    return new TableAddress(masters, spec.require("table").text(), timeout);
  }

  static Duration seconds(SpecNode spec, int usual) {
    return Duration.ofSeconds(spec.number(usual, 1, MAX_SECONDS));
  }
}
