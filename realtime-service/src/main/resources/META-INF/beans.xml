<!-- Has Quarkus find this module's beans when it is a library of another application. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" bean-discovery-mode="annotated"/>
