; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_times_five(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %23

3:                                                ; preds = %1
  %4 = add i64 %0, -1
  %5 = and i64 %0, 7
  %6 = icmp ult i64 %4, 7
  br i1 %6, label %9, label %7

7:                                                ; preds = %3
  %8 = and i64 %0, -8
  br label %25

9:                                                ; preds = %25, %3
  %10 = phi i64 [ undef, %3 ], [ %51, %25 ]
  %11 = phi i64 [ 0, %3 ], [ %52, %25 ]
  %12 = phi i64 [ 0, %3 ], [ %51, %25 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %23, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %20, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %19, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %21, %14 ], [ 0, %9 ]
  %18 = mul i64 %15, 5
  %19 = xor i64 %18, %16
  %20 = add nuw nsw i64 %15, 1
  %21 = add i64 %17, 1
  %22 = icmp eq i64 %21, %5
  br i1 %22, label %23, label %14, !llvm.loop !4

23:                                               ; preds = %9, %14, %1
  %24 = phi i64 [ 0, %1 ], [ %10, %9 ], [ %19, %14 ]
  ret i64 %24

25:                                               ; preds = %25, %7
  %26 = phi i64 [ 0, %7 ], [ %52, %25 ]
  %27 = phi i64 [ 0, %7 ], [ %51, %25 ]
  %28 = phi i64 [ 0, %7 ], [ %53, %25 ]
  %29 = mul i64 %26, 5
  %30 = xor i64 %29, %27
  %31 = or i64 %26, 1
  %32 = mul i64 %31, 5
  %33 = xor i64 %32, %30
  %34 = or i64 %26, 2
  %35 = mul i64 %34, 5
  %36 = xor i64 %35, %33
  %37 = or i64 %26, 3
  %38 = mul i64 %37, 5
  %39 = xor i64 %38, %36
  %40 = or i64 %26, 4
  %41 = mul i64 %40, 5
  %42 = xor i64 %41, %39
  %43 = or i64 %26, 5
  %44 = mul i64 %43, 5
  %45 = xor i64 %44, %42
  %46 = or i64 %26, 6
  %47 = mul i64 %46, 5
  %48 = xor i64 %47, %45
  %49 = or i64 %26, 7
  %50 = mul i64 %49, 5
  %51 = xor i64 %50, %48
  %52 = add nuw nsw i64 %26, 8
  %53 = add i64 %28, 8
  %54 = icmp eq i64 %53, %8
  br i1 %54, label %9, label %25, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_sum_to(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %13

3:                                                ; preds = %1
  %4 = add nsw i64 %0, -1
  %5 = zext i64 %4 to i65
  %6 = add nsw i64 %0, -2
  %7 = zext i64 %6 to i65
  %8 = mul i65 %5, %7
  %9 = lshr i65 %8, 1
  %10 = trunc i65 %9 to i64
  %11 = add i64 %10, %0
  %12 = add i64 %11, -1
  br label %13

13:                                               ; preds = %3, %1
  %14 = phi i64 [ 0, %1 ], [ %12, %3 ]
  ret i64 %14
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_sum_squares(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %21

3:                                                ; preds = %1
  %4 = add nsw i64 %0, -1
  %5 = zext i64 %4 to i65
  %6 = add nsw i64 %0, -2
  %7 = zext i64 %6 to i65
  %8 = mul i65 %5, %7
  %9 = add nsw i64 %0, -3
  %10 = zext i64 %9 to i65
  %11 = mul i65 %8, %10
  %12 = lshr i65 %11, 1
  %13 = trunc i65 %12 to i64
  %14 = mul i64 %13, 6148914691236517206
  %15 = add i64 %14, %0
  %16 = lshr i65 %8, 1
  %17 = trunc i65 %16 to i64
  %18 = mul i64 %17, 3
  %19 = add i64 %15, %18
  %20 = add i64 %19, -1
  br label %21

21:                                               ; preds = %3, %1
  %22 = phi i64 [ 0, %1 ], [ %20, %3 ]
  ret i64 %22
}

; Function Attrs: nofree norecurse nosync nounwind readonly uwtable
define dso_local i32 @fn_sum_array(i64 noundef %0, i32* noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %25

4:                                                ; preds = %2
  %5 = add i64 %0, -1
  %6 = and i64 %0, 7
  %7 = icmp ult i64 %5, 7
  br i1 %7, label %10, label %8

8:                                                ; preds = %4
  %9 = and i64 %0, -8
  br label %27

10:                                               ; preds = %27, %4
  %11 = phi i32 [ undef, %4 ], [ %61, %27 ]
  %12 = phi i64 [ 0, %4 ], [ %62, %27 ]
  %13 = phi i32 [ 0, %4 ], [ %61, %27 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %25, label %15

15:                                               ; preds = %10, %15
  %16 = phi i64 [ %22, %15 ], [ %12, %10 ]
  %17 = phi i32 [ %21, %15 ], [ %13, %10 ]
  %18 = phi i64 [ %23, %15 ], [ 0, %10 ]
  %19 = getelementptr inbounds i32, i32* %1, i64 %16
  %20 = load i32, i32* %19, align 4, !tbaa !8
  %21 = add i32 %20, %17
  %22 = add nuw nsw i64 %16, 1
  %23 = add i64 %18, 1
  %24 = icmp eq i64 %23, %6
  br i1 %24, label %25, label %15, !llvm.loop !12

25:                                               ; preds = %10, %15, %2
  %26 = phi i32 [ 0, %2 ], [ %11, %10 ], [ %21, %15 ]
  ret i32 %26

27:                                               ; preds = %27, %8
  %28 = phi i64 [ 0, %8 ], [ %62, %27 ]
  %29 = phi i32 [ 0, %8 ], [ %61, %27 ]
  %30 = phi i64 [ 0, %8 ], [ %63, %27 ]
  %31 = getelementptr inbounds i32, i32* %1, i64 %28
  %32 = load i32, i32* %31, align 4, !tbaa !8
  %33 = add i32 %32, %29
  %34 = or i64 %28, 1
  %35 = getelementptr inbounds i32, i32* %1, i64 %34
  %36 = load i32, i32* %35, align 4, !tbaa !8
  %37 = add i32 %36, %33
  %38 = or i64 %28, 2
  %39 = getelementptr inbounds i32, i32* %1, i64 %38
  %40 = load i32, i32* %39, align 4, !tbaa !8
  %41 = add i32 %40, %37
  %42 = or i64 %28, 3
  %43 = getelementptr inbounds i32, i32* %1, i64 %42
  %44 = load i32, i32* %43, align 4, !tbaa !8
  %45 = add i32 %44, %41
  %46 = or i64 %28, 4
  %47 = getelementptr inbounds i32, i32* %1, i64 %46
  %48 = load i32, i32* %47, align 4, !tbaa !8
  %49 = add i32 %48, %45
  %50 = or i64 %28, 5
  %51 = getelementptr inbounds i32, i32* %1, i64 %50
  %52 = load i32, i32* %51, align 4, !tbaa !8
  %53 = add i32 %52, %49
  %54 = or i64 %28, 6
  %55 = getelementptr inbounds i32, i32* %1, i64 %54
  %56 = load i32, i32* %55, align 4, !tbaa !8
  %57 = add i32 %56, %53
  %58 = or i64 %28, 7
  %59 = getelementptr inbounds i32, i32* %1, i64 %58
  %60 = load i32, i32* %59, align 4, !tbaa !8
  %61 = add i32 %60, %57
  %62 = add nuw nsw i64 %28, 8
  %63 = add i64 %30, 8
  %64 = icmp eq i64 %63, %9
  br i1 %64, label %10, label %27, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_axpy(i64 noundef %0, double noundef %1, double* noalias nocapture noundef %2, double* noalias nocapture noundef readonly %3) local_unnamed_addr #2 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %21

6:                                                ; preds = %4
  %7 = and i64 %0, 1
  %8 = icmp eq i64 %0, 1
  br i1 %8, label %11, label %9

9:                                                ; preds = %6
  %10 = and i64 %0, -2
  br label %22

11:                                               ; preds = %22, %6
  %12 = phi i64 [ 0, %6 ], [ %38, %22 ]
  %13 = icmp eq i64 %7, 0
  br i1 %13, label %21, label %14

14:                                               ; preds = %11
  %15 = getelementptr inbounds double, double* %3, i64 %12
  %16 = load double, double* %15, align 8, !tbaa !14
  %17 = fmul double %16, %1
  %18 = getelementptr inbounds double, double* %2, i64 %12
  %19 = load double, double* %18, align 8, !tbaa !14
  %20 = fadd double %19, %17
  store double %20, double* %18, align 8, !tbaa !14
  br label %21

21:                                               ; preds = %14, %11, %4
  ret void

22:                                               ; preds = %22, %9
  %23 = phi i64 [ 0, %9 ], [ %38, %22 ]
  %24 = phi i64 [ 0, %9 ], [ %39, %22 ]
  %25 = getelementptr inbounds double, double* %3, i64 %23
  %26 = load double, double* %25, align 8, !tbaa !14
  %27 = fmul double %26, %1
  %28 = getelementptr inbounds double, double* %2, i64 %23
  %29 = load double, double* %28, align 8, !tbaa !14
  %30 = fadd double %29, %27
  store double %30, double* %28, align 8, !tbaa !14
  %31 = or i64 %23, 1
  %32 = getelementptr inbounds double, double* %3, i64 %31
  %33 = load double, double* %32, align 8, !tbaa !14
  %34 = fmul double %33, %1
  %35 = getelementptr inbounds double, double* %2, i64 %31
  %36 = load double, double* %35, align 8, !tbaa !14
  %37 = fadd double %36, %34
  store double %37, double* %35, align 8, !tbaa !14
  %38 = add nuw nsw i64 %23, 2
  %39 = add i64 %24, 2
  %40 = icmp eq i64 %39, %10
  br i1 %40, label %11, label %22, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind readonly uwtable
define dso_local i64 @fn_largest(i64 noundef %0, i64* noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %26

4:                                                ; preds = %2
  %5 = add i64 %0, -1
  %6 = and i64 %0, 3
  %7 = icmp ult i64 %5, 3
  br i1 %7, label %10, label %8

8:                                                ; preds = %4
  %9 = and i64 %0, -4
  br label %28

10:                                               ; preds = %28, %4
  %11 = phi i64 [ undef, %4 ], [ %50, %28 ]
  %12 = phi i64 [ 0, %4 ], [ %51, %28 ]
  %13 = phi i64 [ 0, %4 ], [ %50, %28 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %26, label %15

15:                                               ; preds = %10, %15
  %16 = phi i64 [ %23, %15 ], [ %12, %10 ]
  %17 = phi i64 [ %22, %15 ], [ %13, %10 ]
  %18 = phi i64 [ %24, %15 ], [ 0, %10 ]
  %19 = getelementptr inbounds i64, i64* %1, i64 %16
  %20 = load i64, i64* %19, align 8, !tbaa !17
  %21 = icmp sgt i64 %20, %17
  %22 = select i1 %21, i64 %20, i64 %17
  %23 = add nuw nsw i64 %16, 1
  %24 = add i64 %18, 1
  %25 = icmp eq i64 %24, %6
  br i1 %25, label %26, label %15, !llvm.loop !19

26:                                               ; preds = %10, %15, %2
  %27 = phi i64 [ 0, %2 ], [ %11, %10 ], [ %22, %15 ]
  ret i64 %27

28:                                               ; preds = %28, %8
  %29 = phi i64 [ 0, %8 ], [ %51, %28 ]
  %30 = phi i64 [ 0, %8 ], [ %50, %28 ]
  %31 = phi i64 [ 0, %8 ], [ %52, %28 ]
  %32 = getelementptr inbounds i64, i64* %1, i64 %29
  %33 = load i64, i64* %32, align 8, !tbaa !17
  %34 = icmp sgt i64 %33, %30
  %35 = select i1 %34, i64 %33, i64 %30
  %36 = or i64 %29, 1
  %37 = getelementptr inbounds i64, i64* %1, i64 %36
  %38 = load i64, i64* %37, align 8, !tbaa !17
  %39 = icmp sgt i64 %38, %35
  %40 = select i1 %39, i64 %38, i64 %35
  %41 = or i64 %29, 2
  %42 = getelementptr inbounds i64, i64* %1, i64 %41
  %43 = load i64, i64* %42, align 8, !tbaa !17
  %44 = icmp sgt i64 %43, %40
  %45 = select i1 %44, i64 %43, i64 %40
  %46 = or i64 %29, 3
  %47 = getelementptr inbounds i64, i64* %1, i64 %46
  %48 = load i64, i64* %47, align 8, !tbaa !17
  %49 = icmp sgt i64 %48, %45
  %50 = select i1 %49, i64 %48, i64 %45
  %51 = add nuw nsw i64 %29, 4
  %52 = add i64 %31, 4
  %53 = icmp eq i64 %52, %9
  br i1 %53, label %10, label %28, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind readonly uwtable
define dso_local i64 @fn_find(i64 noundef %0, i64 noundef %1, i64* noalias nocapture noundef readonly %2) local_unnamed_addr #1 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %13

5:                                                ; preds = %3, %10
  %6 = phi i64 [ %11, %10 ], [ 0, %3 ]
  %7 = getelementptr inbounds i64, i64* %2, i64 %6
  %8 = load i64, i64* %7, align 8, !tbaa !17
  %9 = icmp eq i64 %8, %1
  br i1 %9, label %13, label %10

10:                                               ; preds = %5
  %11 = add nuw nsw i64 %6, 1
  %12 = icmp eq i64 %11, %0
  br i1 %12, label %13, label %5, !llvm.loop !21

13:                                               ; preds = %10, %5, %3
  %14 = phi i64 [ -1, %3 ], [ %6, %5 ], [ -1, %10 ]
  ret i64 %14
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_prefix(i64 noundef %0, i64* noalias nocapture noundef %1) local_unnamed_addr #2 {
  %3 = icmp sgt i64 %0, 1
  br i1 %3, label %4, label %26

4:                                                ; preds = %2
  %5 = load i64, i64* %1, align 8, !tbaa !17
  %6 = add i64 %0, -1
  %7 = add i64 %0, -2
  %8 = and i64 %6, 3
  %9 = icmp ult i64 %7, 3
  br i1 %9, label %12, label %10

10:                                               ; preds = %4
  %11 = and i64 %6, -4
  br label %27

12:                                               ; preds = %27, %4
  %13 = phi i64 [ %5, %4 ], [ %45, %27 ]
  %14 = phi i64 [ 1, %4 ], [ %46, %27 ]
  %15 = icmp eq i64 %8, 0
  br i1 %15, label %26, label %16

16:                                               ; preds = %12, %16
  %17 = phi i64 [ %22, %16 ], [ %13, %12 ]
  %18 = phi i64 [ %23, %16 ], [ %14, %12 ]
  %19 = phi i64 [ %24, %16 ], [ 0, %12 ]
  %20 = getelementptr inbounds i64, i64* %1, i64 %18
  %21 = load i64, i64* %20, align 8, !tbaa !17
  %22 = add i64 %17, %21
  store i64 %22, i64* %20, align 8, !tbaa !17
  %23 = add nuw nsw i64 %18, 1
  %24 = add i64 %19, 1
  %25 = icmp eq i64 %24, %8
  br i1 %25, label %26, label %16, !llvm.loop !22

26:                                               ; preds = %12, %16, %2
  ret void

27:                                               ; preds = %27, %10
  %28 = phi i64 [ %5, %10 ], [ %45, %27 ]
  %29 = phi i64 [ 1, %10 ], [ %46, %27 ]
  %30 = phi i64 [ 0, %10 ], [ %47, %27 ]
  %31 = getelementptr inbounds i64, i64* %1, i64 %29
  %32 = load i64, i64* %31, align 8, !tbaa !17
  %33 = add i64 %28, %32
  store i64 %33, i64* %31, align 8, !tbaa !17
  %34 = add nuw nsw i64 %29, 1
  %35 = getelementptr inbounds i64, i64* %1, i64 %34
  %36 = load i64, i64* %35, align 8, !tbaa !17
  %37 = add i64 %33, %36
  store i64 %37, i64* %35, align 8, !tbaa !17
  %38 = add nuw nsw i64 %29, 2
  %39 = getelementptr inbounds i64, i64* %1, i64 %38
  %40 = load i64, i64* %39, align 8, !tbaa !17
  %41 = add i64 %37, %40
  store i64 %41, i64* %39, align 8, !tbaa !17
  %42 = add nuw nsw i64 %29, 3
  %43 = getelementptr inbounds i64, i64* %1, i64 %42
  %44 = load i64, i64* %43, align 8, !tbaa !17
  %45 = add i64 %41, %44
  store i64 %45, i64* %43, align 8, !tbaa !17
  %46 = add nuw nsw i64 %29, 4
  %47 = add i64 %30, 4
  %48 = icmp eq i64 %47, %11
  br i1 %48, label %12, label %27, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_gcd(i64 noundef %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = icmp eq i64 %1, 0
  br i1 %3, label %9, label %4

4:                                                ; preds = %2, %4
  %5 = phi i64 [ %6, %4 ], [ %0, %2 ]
  %6 = phi i64 [ %7, %4 ], [ %1, %2 ]
  %7 = urem i64 %5, %6
  %8 = icmp eq i64 %7, 0
  br i1 %8, label %9, label %4, !llvm.loop !24

9:                                                ; preds = %4, %2
  %10 = phi i64 [ %0, %2 ], [ %6, %4 ]
  ret i64 %10
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_bits(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %10, label %3

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %8, %3 ], [ 0, %1 ]
  %5 = phi i32 [ %7, %3 ], [ %0, %1 ]
  %6 = add i32 %5, -1
  %7 = and i32 %6, %5
  %8 = add i64 %4, 1
  %9 = icmp eq i32 %7, 0
  br i1 %9, label %10, label %3, !llvm.loop !25

10:                                               ; preds = %3, %1
  %11 = phi i64 [ 0, %1 ], [ %8, %3 ]
  ret i64 %11
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_fib(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %3, label %21

3:                                                ; preds = %1
  %4 = add i64 %0, -1
  %5 = and i64 %0, 7
  %6 = icmp ult i64 %4, 7
  br i1 %6, label %9, label %7

7:                                                ; preds = %3
  %8 = and i64 %0, -8
  br label %23

9:                                                ; preds = %23, %3
  %10 = phi i64 [ undef, %3 ], [ %33, %23 ]
  %11 = phi i64 [ 0, %3 ], [ %33, %23 ]
  %12 = phi i64 [ 1, %3 ], [ %34, %23 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %21, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %16, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %18, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %19, %14 ], [ 0, %9 ]
  %18 = add i64 %15, %16
  %19 = add i64 %17, 1
  %20 = icmp eq i64 %19, %5
  br i1 %20, label %21, label %14, !llvm.loop !26

21:                                               ; preds = %9, %14, %1
  %22 = phi i64 [ 0, %1 ], [ %10, %9 ], [ %16, %14 ]
  ret i64 %22

23:                                               ; preds = %23, %7
  %24 = phi i64 [ 0, %7 ], [ %33, %23 ]
  %25 = phi i64 [ 1, %7 ], [ %34, %23 ]
  %26 = phi i64 [ 0, %7 ], [ %35, %23 ]
  %27 = add i64 %24, %25
  %28 = add i64 %25, %27
  %29 = add i64 %27, %28
  %30 = add i64 %28, %29
  %31 = add i64 %29, %30
  %32 = add i64 %30, %31
  %33 = add i64 %31, %32
  %34 = add i64 %32, %33
  %35 = add i64 %26, 8
  %36 = icmp eq i64 %35, %8
  br i1 %36, label %9, label %23, !llvm.loop !27
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_power(i64 noundef %0, i32 noundef %1) local_unnamed_addr #0 {
  %3 = icmp eq i32 %1, 0
  br i1 %3, label %15, label %4

4:                                                ; preds = %2, %4
  %5 = phi i32 [ %13, %4 ], [ %1, %2 ]
  %6 = phi i64 [ %12, %4 ], [ %0, %2 ]
  %7 = phi i64 [ %11, %4 ], [ 1, %2 ]
  %8 = and i32 %5, 1
  %9 = icmp eq i32 %8, 0
  %10 = select i1 %9, i64 1, i64 %6
  %11 = mul i64 %10, %7
  %12 = mul i64 %6, %6
  %13 = lshr i32 %5, 1
  %14 = icmp ult i32 %5, 2
  br i1 %14, label %15, label %4, !llvm.loop !28

15:                                               ; preds = %4, %2
  %16 = phi i64 [ 1, %2 ], [ %11, %4 ]
  ret i64 %16
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone uwtable willreturn
define dso_local i32 @fn_clamp(i32 noundef %0, i32 noundef %1, i32 noundef %2) local_unnamed_addr #3 {
  %4 = icmp slt i32 %0, %1
  %5 = icmp sgt i32 %0, %2
  %6 = select i1 %5, i32 %2, i32 %0
  %7 = select i1 %4, i32 %1, i32 %6
  ret i32 %7
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone uwtable willreturn
define dso_local zeroext i1 @fn_is_digit(i8 noundef zeroext %0) local_unnamed_addr #3 {
  %2 = add i8 %0, -48
  %3 = icmp ult i8 %2, 10
  ret i1 %3
}

; Function Attrs: mustprogress nofree nosync nounwind readnone uwtable willreturn
define dso_local i32 @fn_rotate(i32 noundef %0) local_unnamed_addr #4 {
  %2 = tail call i32 @llvm.fshl.i32(i32 %0, i32 %0, i32 5)
  ret i32 %2
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone uwtable willreturn
define dso_local i64 @fn_algebra(i64 noundef %0, i64 noundef %1) local_unnamed_addr #3 {
  %3 = mul i64 %0, 9
  ret i64 %3
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i32 @fn_digits(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %10, label %3

3:                                                ; preds = %1, %3
  %4 = phi i32 [ %7, %3 ], [ 0, %1 ]
  %5 = phi i32 [ %8, %3 ], [ %0, %1 ]
  %6 = urem i32 %5, 10
  %7 = add i32 %4, %6
  %8 = udiv i32 %5, 10
  %9 = icmp ult i32 %5, 10
  br i1 %9, label %10, label %3, !llvm.loop !29

10:                                               ; preds = %3, %1
  %11 = phi i32 [ 0, %1 ], [ %7, %3 ]
  ret i32 %11
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_unswitch(i64 noundef %0, i8 noundef zeroext %1, i64 noundef %2, i64* noalias nocapture noundef %3) local_unnamed_addr #2 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %23

6:                                                ; preds = %4
  %7 = icmp eq i8 %1, 0
  %8 = mul i64 %2, 3
  %9 = and i64 %0, 1
  %10 = icmp eq i64 %0, 1
  br i1 %10, label %13, label %11

11:                                               ; preds = %6
  %12 = and i64 %0, -2
  br label %24

13:                                               ; preds = %38, %6
  %14 = phi i64 [ 0, %6 ], [ %40, %38 ]
  %15 = icmp eq i64 %9, 0
  br i1 %15, label %23, label %16

16:                                               ; preds = %13
  %17 = getelementptr inbounds i64, i64* %3, i64 %14
  br i1 %7, label %21, label %18

18:                                               ; preds = %16
  %19 = load i64, i64* %17, align 8, !tbaa !17
  %20 = add i64 %19, %8
  br label %21

21:                                               ; preds = %18, %16
  %22 = phi i64 [ %20, %18 ], [ %14, %16 ]
  store i64 %22, i64* %17, align 8, !tbaa !17
  br label %23

23:                                               ; preds = %21, %13, %4
  ret void

24:                                               ; preds = %38, %11
  %25 = phi i64 [ 0, %11 ], [ %40, %38 ]
  %26 = phi i64 [ 0, %11 ], [ %41, %38 ]
  %27 = getelementptr inbounds i64, i64* %3, i64 %25
  br i1 %7, label %31, label %28

28:                                               ; preds = %24
  %29 = load i64, i64* %27, align 8, !tbaa !17
  %30 = add i64 %29, %8
  br label %31

31:                                               ; preds = %24, %28
  %32 = phi i64 [ %30, %28 ], [ %25, %24 ]
  store i64 %32, i64* %27, align 8, !tbaa !17
  %33 = or i64 %25, 1
  %34 = getelementptr inbounds i64, i64* %3, i64 %33
  br i1 %7, label %38, label %35

35:                                               ; preds = %31
  %36 = load i64, i64* %34, align 8, !tbaa !17
  %37 = add i64 %36, %8
  br label %38

38:                                               ; preds = %35, %31
  %39 = phi i64 [ %37, %35 ], [ %33, %31 ]
  store i64 %39, i64* %34, align 8, !tbaa !17
  %40 = add nuw nsw i64 %25, 2
  %41 = add i64 %26, 2
  %42 = icmp eq i64 %41, %12
  br i1 %42, label %13, label %24, !llvm.loop !30
}

; Function Attrs: nofree norecurse nosync nounwind readonly uwtable
define dso_local i32 @fn_hash(i64 noundef %0, i8* noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %27

4:                                                ; preds = %2
  %5 = add i64 %0, -1
  %6 = and i64 %0, 3
  %7 = icmp ult i64 %5, 3
  br i1 %7, label %10, label %8

8:                                                ; preds = %4
  %9 = and i64 %0, -4
  br label %29

10:                                               ; preds = %29, %4
  %11 = phi i32 [ undef, %4 ], [ %55, %29 ]
  %12 = phi i64 [ 0, %4 ], [ %56, %29 ]
  %13 = phi i32 [ 5381, %4 ], [ %55, %29 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %27, label %15

15:                                               ; preds = %10, %15
  %16 = phi i64 [ %24, %15 ], [ %12, %10 ]
  %17 = phi i32 [ %23, %15 ], [ %13, %10 ]
  %18 = phi i64 [ %25, %15 ], [ 0, %10 ]
  %19 = mul i32 %17, 33
  %20 = getelementptr inbounds i8, i8* %1, i64 %16
  %21 = load i8, i8* %20, align 1, !tbaa !31
  %22 = zext i8 %21 to i32
  %23 = add i32 %19, %22
  %24 = add nuw nsw i64 %16, 1
  %25 = add i64 %18, 1
  %26 = icmp eq i64 %25, %6
  br i1 %26, label %27, label %15, !llvm.loop !32

27:                                               ; preds = %10, %15, %2
  %28 = phi i32 [ 5381, %2 ], [ %11, %10 ], [ %23, %15 ]
  ret i32 %28

29:                                               ; preds = %29, %8
  %30 = phi i64 [ 0, %8 ], [ %56, %29 ]
  %31 = phi i32 [ 5381, %8 ], [ %55, %29 ]
  %32 = phi i64 [ 0, %8 ], [ %57, %29 ]
  %33 = mul i32 %31, 33
  %34 = getelementptr inbounds i8, i8* %1, i64 %30
  %35 = load i8, i8* %34, align 1, !tbaa !31
  %36 = zext i8 %35 to i32
  %37 = add i32 %33, %36
  %38 = or i64 %30, 1
  %39 = mul i32 %37, 33
  %40 = getelementptr inbounds i8, i8* %1, i64 %38
  %41 = load i8, i8* %40, align 1, !tbaa !31
  %42 = zext i8 %41 to i32
  %43 = add i32 %39, %42
  %44 = or i64 %30, 2
  %45 = mul i32 %43, 33
  %46 = getelementptr inbounds i8, i8* %1, i64 %44
  %47 = load i8, i8* %46, align 1, !tbaa !31
  %48 = zext i8 %47 to i32
  %49 = add i32 %45, %48
  %50 = or i64 %30, 3
  %51 = mul i32 %49, 33
  %52 = getelementptr inbounds i8, i8* %1, i64 %50
  %53 = load i8, i8* %52, align 1, !tbaa !31
  %54 = zext i8 %53 to i32
  %55 = add i32 %51, %54
  %56 = add nuw nsw i64 %30, 4
  %57 = add i64 %32, 4
  %58 = icmp eq i64 %57, %9
  br i1 %58, label %10, label %29, !llvm.loop !33
}

; Function Attrs: nofree norecurse nosync nounwind readonly uwtable
define dso_local i64 @fn_count_even(i64 noundef %0, i32* noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %28

4:                                                ; preds = %2
  %5 = add i64 %0, -1
  %6 = and i64 %0, 3
  %7 = icmp ult i64 %5, 3
  br i1 %7, label %10, label %8

8:                                                ; preds = %4
  %9 = and i64 %0, -4
  br label %30

10:                                               ; preds = %30, %4
  %11 = phi i64 [ undef, %4 ], [ %60, %30 ]
  %12 = phi i64 [ 0, %4 ], [ %61, %30 ]
  %13 = phi i64 [ 0, %4 ], [ %60, %30 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %28, label %15

15:                                               ; preds = %10, %15
  %16 = phi i64 [ %25, %15 ], [ %12, %10 ]
  %17 = phi i64 [ %24, %15 ], [ %13, %10 ]
  %18 = phi i64 [ %26, %15 ], [ 0, %10 ]
  %19 = getelementptr inbounds i32, i32* %1, i64 %16
  %20 = load i32, i32* %19, align 4, !tbaa !8
  %21 = and i32 %20, 1
  %22 = xor i32 %21, 1
  %23 = zext i32 %22 to i64
  %24 = add i64 %17, %23
  %25 = add nuw nsw i64 %16, 1
  %26 = add i64 %18, 1
  %27 = icmp eq i64 %26, %6
  br i1 %27, label %28, label %15, !llvm.loop !34

28:                                               ; preds = %10, %15, %2
  %29 = phi i64 [ 0, %2 ], [ %11, %10 ], [ %24, %15 ]
  ret i64 %29

30:                                               ; preds = %30, %8
  %31 = phi i64 [ 0, %8 ], [ %61, %30 ]
  %32 = phi i64 [ 0, %8 ], [ %60, %30 ]
  %33 = phi i64 [ 0, %8 ], [ %62, %30 ]
  %34 = getelementptr inbounds i32, i32* %1, i64 %31
  %35 = load i32, i32* %34, align 4, !tbaa !8
  %36 = and i32 %35, 1
  %37 = xor i32 %36, 1
  %38 = zext i32 %37 to i64
  %39 = add i64 %32, %38
  %40 = or i64 %31, 1
  %41 = getelementptr inbounds i32, i32* %1, i64 %40
  %42 = load i32, i32* %41, align 4, !tbaa !8
  %43 = and i32 %42, 1
  %44 = xor i32 %43, 1
  %45 = zext i32 %44 to i64
  %46 = add i64 %39, %45
  %47 = or i64 %31, 2
  %48 = getelementptr inbounds i32, i32* %1, i64 %47
  %49 = load i32, i32* %48, align 4, !tbaa !8
  %50 = and i32 %49, 1
  %51 = xor i32 %50, 1
  %52 = zext i32 %51 to i64
  %53 = add i64 %46, %52
  %54 = or i64 %31, 3
  %55 = getelementptr inbounds i32, i32* %1, i64 %54
  %56 = load i32, i32* %55, align 4, !tbaa !8
  %57 = and i32 %56, 1
  %58 = xor i32 %57, 1
  %59 = zext i32 %58 to i64
  %60 = add i64 %53, %59
  %61 = add nuw nsw i64 %31, 4
  %62 = add i64 %33, 4
  %63 = icmp eq i64 %62, %9
  br i1 %63, label %10, label %30, !llvm.loop !35
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_reverse(i64 noundef %0, i64* noalias nocapture noundef %1) local_unnamed_addr #2 {
  %3 = sdiv i64 %0, 2
  %4 = icmp sgt i64 %0, 1
  br i1 %4, label %5, label %21

5:                                                ; preds = %2
  %6 = and i64 %3, 1
  %7 = and i64 %0, -2
  %8 = icmp eq i64 %7, 2
  br i1 %8, label %11, label %9

9:                                                ; preds = %5
  %10 = and i64 %3, -2
  br label %22

11:                                               ; preds = %22, %5
  %12 = phi i64 [ 0, %5 ], [ %38, %22 ]
  %13 = icmp eq i64 %6, 0
  br i1 %13, label %21, label %14

14:                                               ; preds = %11
  %15 = getelementptr inbounds i64, i64* %1, i64 %12
  %16 = load i64, i64* %15, align 8, !tbaa !17
  %17 = xor i64 %12, -1
  %18 = add i64 %17, %0
  %19 = getelementptr inbounds i64, i64* %1, i64 %18
  %20 = load i64, i64* %19, align 8, !tbaa !17
  store i64 %20, i64* %15, align 8, !tbaa !17
  store i64 %16, i64* %19, align 8, !tbaa !17
  br label %21

21:                                               ; preds = %14, %11, %2
  ret void

22:                                               ; preds = %22, %9
  %23 = phi i64 [ 0, %9 ], [ %38, %22 ]
  %24 = phi i64 [ 0, %9 ], [ %39, %22 ]
  %25 = getelementptr inbounds i64, i64* %1, i64 %23
  %26 = load i64, i64* %25, align 8, !tbaa !17
  %27 = xor i64 %23, -1
  %28 = add i64 %27, %0
  %29 = getelementptr inbounds i64, i64* %1, i64 %28
  %30 = load i64, i64* %29, align 8, !tbaa !17
  store i64 %30, i64* %25, align 8, !tbaa !17
  store i64 %26, i64* %29, align 8, !tbaa !17
  %31 = or i64 %23, 1
  %32 = getelementptr inbounds i64, i64* %1, i64 %31
  %33 = load i64, i64* %32, align 8, !tbaa !17
  %34 = sub nuw nsw i64 -2, %23
  %35 = add i64 %34, %0
  %36 = getelementptr inbounds i64, i64* %1, i64 %35
  %37 = load i64, i64* %36, align 8, !tbaa !17
  store i64 %37, i64* %32, align 8, !tbaa !17
  store i64 %33, i64* %36, align 8, !tbaa !17
  %38 = add nuw nsw i64 %23, 2
  %39 = add i64 %24, 2
  %40 = icmp eq i64 %39, %10
  br i1 %40, label %11, label %22, !llvm.loop !36
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_smooth(i64 noundef %0, double* noalias nocapture noundef writeonly %1, double* noalias nocapture noundef readonly %2) local_unnamed_addr #2 {
  %4 = icmp sgt i64 %0, 2
  br i1 %4, label %5, label %27

5:                                                ; preds = %3
  %6 = load double, double* %2, align 8, !tbaa !14
  %7 = getelementptr inbounds double, double* %2, i64 1
  %8 = load double, double* %7, align 8, !tbaa !14
  %9 = and i64 %0, 1
  %10 = icmp eq i64 %0, 3
  br i1 %10, label %14, label %11

11:                                               ; preds = %5
  %12 = add i64 %0, -2
  %13 = and i64 %12, -2
  br label %28

14:                                               ; preds = %28, %5
  %15 = phi double [ %8, %5 ], [ %43, %28 ]
  %16 = phi double [ %6, %5 ], [ %36, %28 ]
  %17 = phi i64 [ 1, %5 ], [ %41, %28 ]
  %18 = icmp eq i64 %9, 0
  br i1 %18, label %27, label %19

19:                                               ; preds = %14
  %20 = fadd double %16, %15
  %21 = add nuw nsw i64 %17, 1
  %22 = getelementptr inbounds double, double* %2, i64 %21
  %23 = load double, double* %22, align 8, !tbaa !14
  %24 = fadd double %20, %23
  %25 = fmul double %24, 2.500000e-01
  %26 = getelementptr inbounds double, double* %1, i64 %17
  store double %25, double* %26, align 8, !tbaa !14
  br label %27

27:                                               ; preds = %19, %14, %3
  ret void

28:                                               ; preds = %28, %11
  %29 = phi double [ %8, %11 ], [ %43, %28 ]
  %30 = phi double [ %6, %11 ], [ %36, %28 ]
  %31 = phi i64 [ 1, %11 ], [ %41, %28 ]
  %32 = phi i64 [ 0, %11 ], [ %47, %28 ]
  %33 = fadd double %30, %29
  %34 = add nuw nsw i64 %31, 1
  %35 = getelementptr inbounds double, double* %2, i64 %34
  %36 = load double, double* %35, align 8, !tbaa !14
  %37 = fadd double %33, %36
  %38 = fmul double %37, 2.500000e-01
  %39 = getelementptr inbounds double, double* %1, i64 %31
  store double %38, double* %39, align 8, !tbaa !14
  %40 = fadd double %29, %36
  %41 = add nuw nsw i64 %31, 2
  %42 = getelementptr inbounds double, double* %2, i64 %41
  %43 = load double, double* %42, align 8, !tbaa !14
  %44 = fadd double %40, %43
  %45 = fmul double %44, 2.500000e-01
  %46 = getelementptr inbounds double, double* %1, i64 %34
  store double %45, double* %46, align 8, !tbaa !14
  %47 = add i64 %32, 2
  %48 = icmp eq i64 %47, %13
  br i1 %48, label %14, label %28, !llvm.loop !37
}

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local void @fn_matvec(i64 noundef %0, i64 noundef %1, i64* noalias nocapture noundef %2, i64* noalias nocapture noundef readonly %3, i64* noalias nocapture noundef readonly %4) local_unnamed_addr #2 {
  %6 = icmp sgt i64 %0, 0
  br i1 %6, label %7, label %14

7:                                                ; preds = %5
  %8 = icmp sgt i64 %1, 0
  %9 = add i64 %1, -1
  %10 = and i64 %1, 3
  %11 = icmp ult i64 %9, 3
  %12 = and i64 %1, -4
  %13 = icmp eq i64 %10, 0
  br label %15

14:                                               ; preds = %40, %5
  ret void

15:                                               ; preds = %7, %40
  %16 = phi i64 [ 0, %7 ], [ %41, %40 ]
  %17 = getelementptr inbounds i64, i64* %2, i64 %16
  store i64 0, i64* %17, align 8, !tbaa !17
  br i1 %8, label %18, label %40

18:                                               ; preds = %15
  %19 = mul i64 %16, %1
  br i1 %11, label %20, label %43

20:                                               ; preds = %43, %18
  %21 = phi i64 [ undef, %18 ], [ %77, %43 ]
  %22 = phi i64 [ 0, %18 ], [ %77, %43 ]
  %23 = phi i64 [ 0, %18 ], [ %78, %43 ]
  br i1 %13, label %38, label %24

24:                                               ; preds = %20, %24
  %25 = phi i64 [ %34, %24 ], [ %22, %20 ]
  %26 = phi i64 [ %35, %24 ], [ %23, %20 ]
  %27 = phi i64 [ %36, %24 ], [ 0, %20 ]
  %28 = add i64 %26, %19
  %29 = getelementptr inbounds i64, i64* %3, i64 %28
  %30 = load i64, i64* %29, align 8, !tbaa !17
  %31 = getelementptr inbounds i64, i64* %4, i64 %26
  %32 = load i64, i64* %31, align 8, !tbaa !17
  %33 = mul i64 %32, %30
  %34 = add i64 %33, %25
  %35 = add nuw nsw i64 %26, 1
  %36 = add i64 %27, 1
  %37 = icmp eq i64 %36, %10
  br i1 %37, label %38, label %24, !llvm.loop !38

38:                                               ; preds = %24, %20
  %39 = phi i64 [ %21, %20 ], [ %34, %24 ]
  store i64 %39, i64* %17, align 8, !tbaa !17
  br label %40

40:                                               ; preds = %38, %15
  %41 = add nuw nsw i64 %16, 1
  %42 = icmp eq i64 %41, %0
  br i1 %42, label %14, label %15, !llvm.loop !39

43:                                               ; preds = %18, %43
  %44 = phi i64 [ %77, %43 ], [ 0, %18 ]
  %45 = phi i64 [ %78, %43 ], [ 0, %18 ]
  %46 = phi i64 [ %79, %43 ], [ 0, %18 ]
  %47 = add i64 %45, %19
  %48 = getelementptr inbounds i64, i64* %3, i64 %47
  %49 = load i64, i64* %48, align 8, !tbaa !17
  %50 = getelementptr inbounds i64, i64* %4, i64 %45
  %51 = load i64, i64* %50, align 8, !tbaa !17
  %52 = mul i64 %51, %49
  %53 = add i64 %52, %44
  %54 = or i64 %45, 1
  %55 = add i64 %54, %19
  %56 = getelementptr inbounds i64, i64* %3, i64 %55
  %57 = load i64, i64* %56, align 8, !tbaa !17
  %58 = getelementptr inbounds i64, i64* %4, i64 %54
  %59 = load i64, i64* %58, align 8, !tbaa !17
  %60 = mul i64 %59, %57
  %61 = add i64 %60, %53
  %62 = or i64 %45, 2
  %63 = add i64 %62, %19
  %64 = getelementptr inbounds i64, i64* %3, i64 %63
  %65 = load i64, i64* %64, align 8, !tbaa !17
  %66 = getelementptr inbounds i64, i64* %4, i64 %62
  %67 = load i64, i64* %66, align 8, !tbaa !17
  %68 = mul i64 %67, %65
  %69 = add i64 %68, %61
  %70 = or i64 %45, 3
  %71 = add i64 %70, %19
  %72 = getelementptr inbounds i64, i64* %3, i64 %71
  %73 = load i64, i64* %72, align 8, !tbaa !17
  %74 = getelementptr inbounds i64, i64* %4, i64 %70
  %75 = load i64, i64* %74, align 8, !tbaa !17
  %76 = mul i64 %75, %73
  %77 = add i64 %76, %69
  %78 = add nuw nsw i64 %45, 4
  %79 = add i64 %46, 4
  %80 = icmp eq i64 %79, %12
  br i1 %80, label %20, label %43, !llvm.loop !40
}

; Function Attrs: nofree norecurse nosync nounwind readnone uwtable
define dso_local i64 @fn_collatz(i64 noundef %0) local_unnamed_addr #0 {
  %2 = icmp ugt i64 %0, 1
  br i1 %2, label %3, label %16

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %12, %3 ], [ 0, %1 ]
  %5 = phi i64 [ %11, %3 ], [ %0, %1 ]
  %6 = and i64 %5, 1
  %7 = icmp eq i64 %6, 0
  %8 = lshr i64 %5, 1
  %9 = mul i64 %5, 3
  %10 = add i64 %9, 1
  %11 = select i1 %7, i64 %8, i64 %10
  %12 = add nuw nsw i64 %4, 1
  %13 = icmp ugt i64 %11, 1
  %14 = icmp ult i64 %4, 99
  %15 = select i1 %13, i1 %14, i1 false
  br i1 %15, label %3, label %16, !llvm.loop !41

16:                                               ; preds = %3, %1
  %17 = phi i64 [ 0, %1 ], [ %12, %3 ]
  ret i64 %17
}

; Function Attrs: nofree nosync nounwind readnone uwtable
define dso_local i64 @fn_factorial(i64 noundef %0) local_unnamed_addr #5 {
  %2 = icmp slt i64 %0, 2
  br i1 %2, label %9, label %3

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %6, %3 ], [ %0, %1 ]
  %5 = phi i64 [ %7, %3 ], [ 1, %1 ]
  %6 = add nsw i64 %4, -1
  %7 = mul i64 %4, %5
  %8 = icmp ult i64 %4, 3
  br i1 %8, label %9, label %3

9:                                                ; preds = %3, %1
  %10 = phi i64 [ 1, %1 ], [ %7, %3 ]
  ret i64 %10
}

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.fshl.i32(i32, i32, i32) #6

attributes #0 = { nofree norecurse nosync nounwind readnone uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree norecurse nosync nounwind readonly uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree norecurse nosync nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree norecurse nosync nounwind readnone uwtable willreturn "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nofree nosync nounwind readnone uwtable willreturn "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nofree nosync nounwind readnone uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nofree nosync nounwind readnone speculatable willreturn }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 1}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.mustprogress"}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !{!12, !5}
!13 = distinct !{!13, !7}
!14 = !{!15, !15, i64 0}
!15 = !{!"double", !10, i64 0}
!16 = distinct !{!16, !7}
!17 = !{!18, !18, i64 0}
!18 = !{!"long", !10, i64 0}
!19 = distinct !{!19, !5}
!20 = distinct !{!20, !7}
!21 = distinct !{!21, !7}
!22 = distinct !{!22, !5}
!23 = distinct !{!23, !7}
!24 = distinct !{!24, !7}
!25 = distinct !{!25, !7}
!26 = distinct !{!26, !5}
!27 = distinct !{!27, !7}
!28 = distinct !{!28, !7}
!29 = distinct !{!29, !7}
!30 = distinct !{!30, !7}
!31 = !{!10, !10, i64 0}
!32 = distinct !{!32, !5}
!33 = distinct !{!33, !7}
!34 = distinct !{!34, !5}
!35 = distinct !{!35, !7}
!36 = distinct !{!36, !7}
!37 = distinct !{!37, !7}
!38 = distinct !{!38, !5}
!39 = distinct !{!39, !7}
!40 = distinct !{!40, !7}
!41 = distinct !{!41, !7}
