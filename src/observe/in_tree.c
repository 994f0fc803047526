#include "observe/in_tree.h"

#include "base/text.h"

static const struct {
    const char *source, *id_field, *provisioner, *driver;
} TYPES[] = {
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
};

InTreeVolume in_tree_volume(const json_t *source) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (json_at(source, TYPES[i].source))
            return (InTreeVolume){TYPES[i].driver,
                                  json_text_at(source, TYPES[i].source, TYPES[i].id_field)};
    return (InTreeVolume){0};
}

const char *in_tree_driver(const char *provisioner) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_equal(provisioner, TYPES[i].provisioner))
            return TYPES[i].driver;
    return provisioner;
}
