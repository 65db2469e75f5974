/* What an instance asks of the suppliers' FMUs inside it. assembly/suppliers.c has these functions.
 *
 * Each returns 0 if all went well. Otherwise it has logged the cause.
 */
#ifndef JOUNCE_SUPPLIERS_H
#define JOUNCE_SUPPLIERS_H

#include <stddef.h>

typedef struct Suppliers Suppliers;
typedef void Reporter(const void *owner, int status, const char *message);

#ifdef HAS_SUPPLIERS
/* Loads their binaries. `*opened` must be closed even if this fails. */
int open_suppliers(Suppliers **opened, const double *model, const char *location, Reporter *report, const void *owner);
void close_suppliers(Suppliers *all);
/* Gives each a new instance. */
int renew_suppliers(Suppliers *all);
/* Puts their address into the assembly's state, or with NULL takes it out. */
void link_suppliers(Suppliers *all, double *slots);
int start_suppliers(Suppliers *all);
int terminate_suppliers(Suppliers *all);
int have_suppliers_ended(const Suppliers *all);
/* Appends their serialized states to a block from malloc, which moves, and adds their size to `*size`. */
int save_suppliers(Suppliers *all, void **block, size_t *size);
int restore_suppliers(Suppliers *all, const unsigned char *bytes, size_t size);
#else
#define open_suppliers(opened, model, location, report, owner) 0
#define close_suppliers(all) (void)0
#define renew_suppliers(all) 0
#define link_suppliers(all, slots) (void)0
#define start_suppliers(all) 0
#define terminate_suppliers(all) 0
#define have_suppliers_ended(all) 0
#define save_suppliers(all, block, size) 0
#define restore_suppliers(all, bytes, size) 0
#endif

#endif
